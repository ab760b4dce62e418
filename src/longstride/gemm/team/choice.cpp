#include <longstride/gemm/team/choice.hpp>

#include <longstride/gemm/real_products.hpp>
#include <longstride/gemm/team/configurations.hpp>

namespace longstride::detail::gemm {
namespace {

/// The transpose then does at least as well, so this way needs no estimate.
bool is_too_flat(const Product& product, const KernelShape& shape) {
  const Index fewest_rows = shape.method == GemmMethod::direct ? 8 : 64;
  return product.m() < smaller(fewest_rows, product.n()) && product.count() == 1 &&
         !product.in_place;
}

/// A processor's share.
double kilobytes_of(const Operand& operand, const GemmDevice& device) {
  return bytes_in(operand) / 1024 / static_cast<double>(device.processors);
}

/// Replaces `best` by any way with these kernels that is cheaper.
void improve(GemmChoice& best, const Product& given, const GemmDevice& device, ScalarType factors,
             Span kernels) {
  const double result_kilobytes = kilobytes_of(given.c, device);
  const std::span<const int> resident_teams = device.resident_teams(factors, given.c.type);
  for (const bool transposed : {false, true}) {
    const Product product = transposed ? given.transposed() : given;
    if (given.in_place && transposed) continue;
    for (Index which = kernels.begin; which < kernels.end; ++which) {
      const GemmKernel& kernel =
          kernels_for(factors, given.c.type, device.multiplies_matrices)[which];
      if (is_too_flat(product, kernel.shape)) continue;
      const auto consider = [&](const TeamBlock& block, Index parts, const ProcessorLoad& load) {
        double time = nanoseconds_for(load, kernel.cost);
        if (given.a.type != factors || given.b.type != factors)
          time *= cost_of_converting(kernel.shape.method);
        if (kernel.shape.method == GemmMethod::tall && !is_zero(given.beta) && product.n() > 8)
          time *= cost_of_updating_tall;
        if (parts > 1)
          time += nanoseconds_to_add_parts(static_cast<double>(parts) * result_kilobytes);
        if (time < best.nanoseconds)
          best = {factors, static_cast<int>(which), transposed, block, parts, time};
      };
      Ways(product, kernel.shape, device.processors, resident_teams[which], consider)();
    }
  }
}

}  // namespace

ScalarType narrowest_factors(ScalarType a, ScalarType b, ScalarType c, const GemmDevice& device) {
  const bool is_real = a == ScalarType::float32 || a == ScalarType::float64;
  const bool has_kernels =
      element_bytes(c) == 2 * element_bytes(a) &&
      (is_real ? device.multiplies_matrices : c == ScalarType::float32 && device.multiplies_halves);
  return a == b && has_kernels ? a : c;
}

GemmChoice cheapest_with(const Product& product, const GemmDevice& device, ScalarType factors,
                         int kernel) {
  GemmChoice best;
  improve(best, product, device, factors, {kernel, kernel + 1});
  return best;
}

GemmChoice choose_kernel(const Product& product, const GemmDevice& device) {
  GemmChoice best;
  const auto try_all = [&](ScalarType factors) {
    improve(best, product, device, factors,
            {0, std::ssize(kernels_for(factors, product.c.type, device.multiplies_matrices))});
  };
  try_all(product.c.type);
  const ScalarType narrow =
      narrowest_factors(product.a.type, product.b.type, product.c.type, device);
  if (narrow != product.c.type) try_all(narrow);
  return best;
}

std::optional<GemmChoice> choose_real_products(const Product& product, const GemmDevice& device,
                                               double nanoseconds) {
  const RealProducts parts(product);
  if (parts.count() == 0) return {};
  const GemmChoice choice = choose_kernel(parts.model(), device);
  // Each reads both parts of the factor and of C, and writes C. Its estimate has only half of that.
  const double result = kilobytes_of(product.c, device);
  double unseen = 1.5 * result;
  for (const Operand& factor : {product.a, product.b}) {
    if (has_imaginary_part(factor)) unseen += kilobytes_of(factor, device) / 2;
  }
  const double time = nanoseconds_to_move(result) +
                      parts.count() * (choice.nanoseconds + nanoseconds_to_move(unseen));
  if (time >= nanoseconds) return {};
  return choice;
}

}  // namespace longstride::detail::gemm
