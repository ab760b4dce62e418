#pragma once

#include <longstride/core/transfer.hpp>
#include <longstride/ilu/rows.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail::ilu {

template <class Scalar>
struct SummarizePivots {
  using value_type = PivotReport;

  LuRows rows;
  const void* values;

  KOKKOS_FUNCTION void init(PivotReport& found) const { found = {HUGE_VAL, largest_index, 0, 0}; }

  /// NaN, which unchecked values can bring, counts as the least of all.
  KOKKOS_FUNCTION void join(PivotReport& found, const PivotReport& other) const {
    const double mine = Kokkos::isnan(found.least) ? -1 : found.least;
    const double theirs = Kokkos::isnan(other.least) ? -1 : other.least;
    if (theirs < mine || (theirs == mine && other.least_row < found.least_row)) {
      found.least = other.least;
      found.least_row = other.least_row;
    }
    found.negative += other.negative;
  }

  KOKKOS_FUNCTION void operator()(Index row, PivotReport& found) const {
    const auto pivot = load_value<Scalar>(values, rows.diagonals[row]);
    join(found, {Kokkos::abs(pivot), row, Kokkos::real(pivot) < 0 ? 1 : 0, 0});
  }
};

template <class Exec>
PivotReport report_pivots(const Exec& exec, const LuPlan& plan) {
  require_values("IncompleteLu::pivots", plan);
  PivotReport report{HUGE_VAL};
  if (plan.factors.row_count == 0) return report;
  with_scalar(plan.factors.type, [&]<class Scalar>(Scalar) {
    reduce_indices("longstride::incomplete_lu::pivots", exec, plan.factors.row_count,
                   SummarizePivots<Scalar>{LuRows(plan), plan.factors.values}, report);
  });
  if (const auto* counts = plan.start.replaced.data<Index>())
    report.replaced = download_one(exec, counts + 1);
  return report;
}

}  // namespace longstride::detail::ilu
