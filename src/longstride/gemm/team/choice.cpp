#include <longstride/gemm/team/choice.hpp>

#include <longstride/gemm/real_products.hpp>
#include <longstride/gemm/team/configurations.hpp>

namespace longstride::detail::gemm {
namespace {

/// The transpose then does at least as well, so this way needs no estimate.
bool is_too_flat(const Product& product, const KernelShape& shape) {
  const Index fewest_rows = shape.method == Method::direct ? 8 : 64;
  return product.m() < smaller(fewest_rows, product.n()) && product.count() == 1 &&
         !product.in_place;
}

/// A processor's share.
double kilobytes_of(const Operand& operand, const Device& device) {
  return bytes_in(operand) / 1024 / static_cast<double>(device.processors);
}

/// Replaces `best` by any way with these kernels that is cheaper.
void improve(Choice& best, const Product& given, const Device& device, ScalarType inputs,
             Span kernels) {
  const double result_kilobytes = kilobytes_of(given.c, device);
  const std::span<const int> resident_teams = device.resident_teams(inputs, given.c.type);
  for (const bool transposed : {false, true}) {
    const Product product = transposed ? given.transposed() : given;
    if (given.in_place && transposed) continue;
    for (Index which = kernels.begin; which < kernels.end; ++which) {
      const GemmKernel& kernel = kernels_for(inputs, given.c.type, device.has_double_mma)[which];
      if (is_too_flat(product, kernel.shape)) continue;
      const auto consider = [&](const TeamBlock& block, Index splits, const ProcessorLoad& load) {
        double time = nanoseconds_for(load, kernel.cost);
        if (given.a.type != inputs || given.b.type != inputs)
          time *= cost_of_converting(kernel.shape.method);
        if (kernel.shape.method == Method::tall && !is_zero(given.beta) && product.n() > 8)
          time *= cost_of_updating_tall;
        if (splits > 1)
          time += nanoseconds_to_reduce(static_cast<double>(splits) * result_kilobytes);
        if (time < best.nanoseconds)
          best = {inputs, static_cast<int>(which), transposed, block, splits, time};
      };
      Configurations(product, kernel.shape, device.processors, resident_teams[which], consider)();
    }
  }
}

}  // namespace

ScalarType narrowest_input_type(ScalarType a, ScalarType b, ScalarType c, const Device& device) {
  const bool is_real = a == ScalarType::float32 || a == ScalarType::float64;
  const bool has_kernels =
      element_bytes(c) == 2 * element_bytes(a) &&
      (is_real ? device.has_double_mma : c == ScalarType::float32 && device.has_half_mma);
  return a == b && has_kernels ? a : c;
}

Choice cheapest_with(const Product& product, const Device& device, ScalarType inputs, int kernel) {
  Choice best;
  improve(best, product, device, inputs, {kernel, kernel + 1});
  return best;
}

Choice choose_kernel(const Product& product, const Device& device) {
  Choice best;
  const auto try_all = [&](ScalarType inputs) {
    improve(best, product, device, inputs,
            {0, std::ssize(kernels_for(inputs, product.c.type, device.has_double_mma))});
  };
  try_all(product.c.type);
  const ScalarType narrow =
      narrowest_input_type(product.a.type, product.b.type, product.c.type, device);
  if (narrow != product.c.type) try_all(narrow);
  return best;
}

std::optional<Choice> choose_real_products(const Product& product, const Device& device,
                                           double nanoseconds) {
  const RealProducts products(product);
  if (products.count() == 0) return {};
  const Choice choice = choose_kernel(products.model(), device);
  // Each reads both parts of the operand and of C, and writes C. Its estimate has only half of
  // that.
  const double result = kilobytes_of(product.c, device);
  double unseen = 1.5 * result;
  for (const Operand& operand : {product.a, product.b}) {
    if (has_imaginary_part(operand)) unseen += kilobytes_of(operand, device) / 2;
  }
  const double time = nanoseconds_to_move(result) +
                      products.count() * (choice.nanoseconds + nanoseconds_to_move(unseen));
  if (time >= nanoseconds) return {};
  return choice;
}

}  // namespace longstride::detail::gemm
