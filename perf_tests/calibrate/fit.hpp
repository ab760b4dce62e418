#pragma once

#include <vector>

#include <longstride/base/index.hpp>
#include <longstride/gemm/team/estimate.hpp>

namespace longstride::calibration {

namespace gemm = detail::gemm;

/// A configuration of a product, and what it took.
struct Timing {
  detail::ScalarType inputs;
  gemm::KernelShape shape;
  gemm::CostTerms load;
  double nanoseconds;  ///< With the launch and the wait, which are the same for all.
};

/// The timings of one product.
using Timings = std::vector<Timing>;

using Term = double gemm::CostTerms::*;

struct NamedTerm {
  const char* name;
  Term value;
};

/// In the order of their declaration.
inline constexpr NamedTerm named_terms[] = {
    {"team", &gemm::CostTerms::team},
    {"result_byte", &gemm::CostTerms::result_byte},
    {"step", &gemm::CostTerms::step},
    {"multiply_add", &gemm::CostTerms::multiply_add},
    {"idle_multiply_add", &gemm::CostTerms::idle_multiply_add},
    {"load", &gemm::CostTerms::load},
    {"scattered_load", &gemm::CostTerms::scattered_load},
    {"unaligned_load", &gemm::CostTerms::unaligned_load},
    {"conversion", &gemm::CostTerms::conversion},
    {"wave", &gemm::CostTerms::wave},
    {"step_delay", &gemm::CostTerms::step_delay},
    {"multiply_add_delay", &gemm::CostTerms::multiply_add_delay},
    {"conversion_delay", &gemm::CostTerms::conversion_delay},
    {"update_delay", &gemm::CostTerms::update_delay},
    {"kilobyte", &gemm::CostTerms::kilobyte},
    {"panel_kilobyte", &gemm::CostTerms::panel_kilobyte},
    {"partial_store", &gemm::CostTerms::partial_store},
    {"join", &gemm::CostTerms::join},
    {"join_byte", &gemm::CostTerms::join_byte},
    {"reduction", &gemm::CostTerms::reduction},
    {"reduction_kilobyte", &gemm::CostTerms::reduction_kilobyte},
};
static_assert(std::size(named_terms) * sizeof(double) == sizeof(gemm::CostTerms));

struct FittedCosts {
  std::vector<gemm::CostTerms> rates;  ///< By rate_group_of().
  std::vector<gemm::Slowdown> slowdowns;

  [[nodiscard]] double estimate(const Timing& timing) const;
};

/// Costs that are near the timings and, above all, choose a quick configuration of each product.
FittedCosts fit_costs(const std::vector<Timings>& products);

/// The geometric mean of the time of the chosen configuration over that of the quickest.
double mean_regret(const FittedCosts& costs, const std::vector<Timings>& products);

}  // namespace longstride::calibration
