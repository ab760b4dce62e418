#include <longstride/gemm/team/choice.hpp>

#include <array>

#include <longstride/gemm/real_products.hpp>
#include <longstride/gemm/team/configurations.hpp>
#include <longstride/gemm/team/costs_with_mma.hpp>
#include <longstride/gemm/team/costs_without_mma.hpp>

namespace longstride::detail::gemm {
namespace {

bool is_too_flat(const Product& product, const KernelShape& shape) {
  if (shape.method == Method::matrix_vector) return product.n() > 1;
  const Index fewest =
      shape.method == Method::direct ? tuning::fewest_direct_rows : tuning::fewest_rows;
  return product.m() < smaller(fewest, product.n()) && product.count() == 1 && !product.in_place;
}

constexpr const Costs& costs_for(bool has_double_mma) {
  return has_double_mma ? costs_with_mma : costs_without_mma;
}

/// By has_double_mma, the type of the inputs, and the kernel. A search would cost as much as a
/// small product.
constexpr auto slowdowns = [] {
  constexpr int types = static_cast<int>(ScalarType::complex128) + 1;
  constexpr int most_kernels = 32;
  std::array<std::array<std::array<Slowdown, most_kernels>, types>, 2> table{};
  for (int mma = 0; mma < 2; ++mma) {
    for (int type = 0; type < types; ++type) {
      const auto inputs = static_cast<ScalarType>(type);
      int which = 0;
      for (const KernelShape& shape : kernels_for(inputs, inputs, mma == 1))
        table.at(mma).at(type).at(which++) = costs_for(mma == 1).slowdown_of(inputs, shape);
    }
  }
  return table;
}();

/// Times that no configuration of a kernel beats, whole or with k cut.
struct LeastTimes {
  double whole;
  double with_tail;
  double split;

  LeastTimes(const Product& product, const Traffic& traffic, const KernelShape& shape,
             const CostTerms& rates, double slowdown) {
    const double memory = rates.kilobyte * (traffic.input_kilobytes + traffic.result_kilobytes);
    const auto least_with = [&](double steps) {
      return slowdown * larger(rates.wave + steps * rates.step_delay, memory);
    };
    const int sharers = shape.method == Method::matrix_vector ? matrix_vector_threads : 1;
    whole = least_with(larger(1.0, static_cast<double>(product.k()) / (shape.k * sharers)));
    const bool may_split = shape.method == Method::tiled || shape.method == Method::deep;
    const bool has_tails = shape.method == Method::tiled || shape.method == Method::matrix_vector;
    with_tail = has_tails ? least_with(1) + rates.join : HUGE_VAL;
    split = may_split
                ? larger(least_with(1), double{tuning::host_launch_nanoseconds}) + rates.reduction +
                      2 * rates.reduction_kilobyte * traffic.packed_result_kilobytes
                : HUGE_VAL;
  }
};

/// Calls visit(choice, load) for each configuration of these kernels. It leaves out those that
/// cannot take less than `to_beat` nanoseconds, which `visit` may lower. The last kernels come
/// first: they suit the small products, which cannot afford a long search.
template <class Visit>
void for_each_candidate(const Product& given, const Device& device, ScalarType inputs, Span kernels,
                        const double& to_beat, const Visit& visit) {
  const std::span<const KernelShape> shapes =
      kernels_for(inputs, given.c.type, device.has_double_mma);
  const std::span<const int> resident_teams = device.resident_teams(inputs, given.c.type);
  const Traffic traffic(given, device);
  const Product transpose = given.transposed();
  for (Index which = smaller<Index>(kernels.end, std::ssize(shapes)); which-- > kernels.begin;) {
    const KernelShape& shape = shapes[which];
    const CostTerms& rates =
        costs_for(device.has_double_mma).rates[rate_group_of(inputs, shape.method)];
    const Slowdown& slowdown =
        slowdowns[device.has_double_mma ? 1 : 0][static_cast<int>(inputs)][which];
    const LeastTimes least(given, traffic, shape, rates, slowdown.ratio);
    for (const bool transposed : {false, true}) {
      const Product& product = transposed ? transpose : given;
      const WorthTrying worth{least.split < to_beat, least.with_tail < to_beat};
      if (least.whole >= to_beat && !worth.split && !worth.tail) break;
      if ((given.in_place && transposed) || is_too_flat(product, shape)) continue;
      const auto estimate = [&](const TeamBlock& block, Index splits, const Tail& tail,
                                const CostTerms& load) {
        const Estimate parts(load, rates, slowdown.work_ratio);
        const double floor = splits > 1 ? tuning::host_launch_nanoseconds + parts.reduction : 0;
        visit(Choice{inputs, static_cast<int>(which), transposed, block, splits, tail,
                     larger(parts.total(slowdown.ratio), floor)},
              load);
      };
      Configurations(product, inputs, shape, device, resident_teams[which], traffic, worth,
                     estimate)();
    }
  }
}

/// The same for all kernels that can do the product.
template <class Visit>
void for_each_candidate(const Product& product, const Device& device, const double& to_beat,
                        const Visit& visit) {
  constexpr Span all{0, largest_index};
  const ScalarType narrow =
      narrowest_input_type(product.a.type, product.b.type, product.c.type, device);
  if (narrow != product.c.type) for_each_candidate(product, device, narrow, all, to_beat, visit);
  for_each_candidate(product, device, product.c.type, all, to_beat, visit);
}

auto keeping_cheapest(Choice& best) {
  return [&best](const Choice& choice, const CostTerms&) {
    if (choice.nanoseconds < best.nanoseconds) best = choice;
  };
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
  for_each_candidate(product, device, inputs, {kernel, kernel + 1}, best.nanoseconds,
                     keeping_cheapest(best));
  return best;
}

Choice choose_kernel(const Product& product, const Device& device) {
  Choice best;
  for_each_candidate(product, device, best.nanoseconds, keeping_cheapest(best));
  return best;
}

std::vector<Candidate> candidates_for(const Product& product, const Device& device) {
  std::vector<Candidate> all;
  for_each_candidate(product, device, HUGE_VAL, [&](const Choice& choice, const CostTerms& load) {
    all.push_back({choice, load});
  });
  return all;
}

std::optional<Choice> choose_real_products(const Product& product, const Device& device,
                                           double nanoseconds) {
  const RealProducts products(product);
  if (products.count() == 0) return {};
  // C is scaled first, and then each product is a launch.
  const double scaling = tuning::launch_nanoseconds +
                         tuning::kilobyte_nanoseconds * Traffic(product, device).result_kilobytes;
  Choice best{.nanoseconds =
                  (nanoseconds - scaling) / products.count() - tuning::launch_nanoseconds};
  // A tail would borrow its memory only after C has changed.
  for_each_candidate(products.model(), device, best.nanoseconds,
                     [&](const Choice& choice, const CostTerms& load) {
                       if (choice.tail.tiles == 0) keeping_cheapest(best)(choice, load);
                     });
  if (best.kernel < 0) return {};
  return best;
}

}  // namespace longstride::detail::gemm
