#include "common/sampled_product.hpp"

#include <longstride/gemm/each_element.hpp>
#include "common/memory.hpp"
#include "generators/random.hpp"

namespace longstride::benchmarks {
namespace {

using detail::ScalarType;
using Complex = Kokkos::complex<double>;

bool has_double_parts(ScalarType type) {
  return type == ScalarType::float64 || type == ScalarType::complex128;
}

KOKKOS_INLINE_FUNCTION Complex value_at(ScalarType type, const std::byte* element) {
  return detail::from_parts<Complex>(detail::load_parts(type, element));
}

void poison_result(const detail::gemm::Operand& c) {
  const detail::gemm::ElementOrder order(c);
  const Index words = detail::element_bytes(c.type) / 4;
  for_all(
      c.size(), KOKKOS_LAMBDA(Index e) {
        for (Index w = 0; w < words; ++w) reinterpret_cast<std::uint32_t*>(order(e))[w] = ~0U;
      });
}

bool is_product(const detail::gemm::Operands& p) {
  const double epsilon = has_double_parts(p.c.type) ? 0x1p-52 : 0x1p-23;
  const detail::gemm::ElementOrder order(p.c);
  const Index unwritten = count_if(
      p.c.size(),
      KOKKOS_LAMBDA(Index e) { return Kokkos::isnan(value_at(p.c.type, order(e)).real()); });
  // Of a long k, so many rows would cost more than the product.
  const Index step = p.k() / 256 + 1;
  return unwritten == 0 &&
         count_if(
             detail::ceil_div(p.count() * p.m(), step), KOKKOS_LAMBDA(Index sample) {
               const Index i = sample * step % p.m();
               const Index j = generators::Random(sample).below(p.n());
               const Index matrix = sample * step / p.m();
               Complex sum;
               double size = 0;
               for (Index l = 0; l < p.k(); ++l) {
                 const Complex term = value_at(p.a.type, p.a.matrix(matrix).at(i, l)) *
                                      value_at(p.b.type, p.b.matrix(matrix).at(l, j));
                 sum += term;
                 size += Kokkos::abs(term.real()) + Kokkos::abs(term.imag());
               }
               const Complex found = value_at(p.c.type, p.c.matrix(matrix).at(i, j));
               return !(Kokkos::abs(found - sum) <=
                        (8 + 2 * Kokkos::sqrt(static_cast<double>(p.k()))) * epsilon * size);
             }) == 0;
}

}  // namespace

Vector<std::byte> random_values(ScalarType type, Index count, std::uint64_t salt) {
  const auto bytes = make_vector<std::byte>(count * detail::element_bytes(type));
  const Index part_bytes = type <= ScalarType::bfloat16 ? 2 : has_double_parts(type) ? 8 : 4;
  std::byte* data = bytes.data();
  for_all(
      static_cast<Index>(bytes.size()) / part_bytes, KOKKOS_LAMBDA(Index i) {
        generators::Random random(i, salt);
        if (part_bytes == 8) {
          reinterpret_cast<double*>(data)[i] = random.signed_fraction();
        } else if (part_bytes == 4) {
          reinterpret_cast<float*>(data)[i] = static_cast<float>(random.signed_fraction());
        } else {
          reinterpret_cast<std::uint16_t*>(data)[i] =
              static_cast<std::uint16_t>((random.bits() & 0x87ffU) | 0x3800U);
        }
      });
  return bytes;
}

Trial sampled_trial(const detail::gemm::Operands& product, const Call& multiply) {
  poison_result(product.c);
  const double flops = (is_complex_type(product.c.type) ? 8 : 2) *
                       static_cast<double>(product.c.size() * product.k());
  return {{{"flops", flops}}, multiply, [product] { return is_product(product); }};
}

Trial ceiling_of(Index bytes) {
  const Index count = bytes / 16;
  const auto from = random_values(detail::ScalarType::float64, count, 4);
  const auto to = make_vector<double>(count);
  Trial trial = (on_host ? memcpy_ceiling : copy_ceiling)(to.data(), from.data(), 8 * count);
  trial.run = [from, to, run = trial.run] { run(); };
  return trial;
}

}  // namespace longstride::benchmarks
