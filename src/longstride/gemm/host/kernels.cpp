#include <longstride/gemm/host/kernels.hpp>

#include <longstride/gemm/host/interleaved.hpp>
#include <longstride/gemm/host/micro_kernel.hpp>
#include <longstride/gemm/host/pack.hpp>

namespace longstride::detail::gemm {
namespace {

using arch::InstructionSet;

template <int Count, class Body>
constexpr void for_each_constant(const Body& body) {
  [&]<int... Value>(std::integer_sequence<int, Value...>) {
    (body(std::integral_constant<int, Value>()), ...);
  }(std::make_integer_sequence<int, Count>());
}

template <class Real, int PartCount, InstructionSet Set>
constexpr HostKernels make_kernels() {
  // The sums of a tile must stay in registers: AVX-512 has 32 of them, the others 16.
  constexpr bool has_many = Set == InstructionSet::avx512;
  constexpr int vectors = has_many ? 3 : 2;
  constexpr int columns = (has_many ? 8 : 6) / PartCount;
  constexpr int dot_columns = (has_many ? 4 : 2) / PartCount;
  constexpr int side = (has_many ? 5 : 4) - PartCount;
  constexpr Index element = PartCount * bytes_of<Real>;
  constexpr Index lanes = arch::vector_bytes(Set) / element;

  HostKernels kernels{element,
                      PartCount,
                      lanes,
                      vectors * lanes,
                      columns,
                      dot_columns,
                      side,
                      {},
                      {},
                      arch::compiled_for<Set, InterleavedProducts<Real, PartCount, side>, Tiles>(),
                      arch::compiled_for<Set, PackPanels<Real, PartCount>, Packing>(),
                      scatter_sums<Real, PartCount>};
  for_each_constant<vectors * columns>([&]<int Which>(std::integral_constant<int, Which>) {
    // An odd number of real columns shares the next kernel, which halves their number.
    constexpr int width = PartCount == 2 ? Which % columns + 1 : Which % columns / 2 * 2 + 2;
    using Kernel = OuterProducts<Real, PartCount, Which / columns + 1, width>;
    kernels.outer_products[Which / columns][Which % columns] =
        arch::compiled_for<Set, Kernel, Tiles>();
  });
  for_each_constant<dot_columns>([&]<int Which>(std::integral_constant<int, Which>) {
    kernels.dot_products[Which] =
        arch::compiled_for<Set, DotProducts<Real, PartCount, Which + 1>, Tiles>();
  });
  return kernels;
}

template <InstructionSet Set>
const HostKernels& kernels_for(ScalarType type) {
  static constexpr HostKernels all[] = {
      make_kernels<float, 1, Set>(), make_kernels<double, 1, Set>(), make_kernels<float, 2, Set>(),
      make_kernels<double, 2, Set>()};
  return all[static_cast<int>(type) - static_cast<int>(ScalarType::float32)];
}

}  // namespace

const HostKernels& host_kernels(ScalarType type, InstructionSet set) {
  return *arch::with_instruction_set(set,
                                     [&]<InstructionSet Set>() { return &kernels_for<Set>(type); });
}

}  // namespace longstride::detail::gemm
