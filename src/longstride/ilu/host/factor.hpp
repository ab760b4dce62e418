#pragma once

// ILU on host threads: each row subtracts the rows that it needs, in the order of the solve
// with L. Both are sorted, so a merge finds their common columns and a thread needs no memory.

#include <longstride/base/divide.hpp>
#include <longstride/core/host_executor.hpp>
#include <longstride/ilu/rows.hpp>
#include <longstride/triangular/sorted_entries.hpp>

namespace longstride::detail::ilu {

template <class Scalar, class Column>
struct FactorRows {
  /// A merge that steps through one row is quicker than searching, unless the other is much
  /// shorter.
  static constexpr Index most_uneven = 8;

  LuRows rows;
  const Column* columns;
  IndexArray row_at_position;
  SourceValues<Scalar> given;
  Scalar* values;
  FactorStatus* status;
  PivotFloors<Scalar> least;

  void open(Span) const {}
  /// Apart from the rows' own loops, which a test of each value slows down.
  void close(Span done) const {
    const Span entries{rows.offsets[done.begin], rows.offsets[done.end]};
    bool is_sound = true;
    for (Index entry = entries.begin; entry < entries.end; ++entry)
      is_sound &= is_finite(values[entry]);
    for (Index entry = entries.begin; !is_sound && entry < entries.end; ++entry)
      note_unless_finite(values[entry], entry, status);
  }

  void solve(Span positions) const {
    const FactorRows own = *this;  // A local copy stays in registers.
    for (; positions.size() > 0; ++positions.begin) own.factor(row_at_position[positions.begin]);
  }

  void factor(Index row) const {
    const Span own{rows.offsets[row], rows.offsets[row + 1]};
    for (Index entry = own.begin; entry < own.end; ++entry) values[entry] = given[entry];
    for (Index entry = own.begin, end = rows.diagonals[row]; entry < end; ++entry) {
      const auto earlier = static_cast<Index>(columns[entry]);
      const Index pivot = rows.pivot(earlier);
      if (pivot == LuRows::missing) continue;
      values[entry] = divide(values[entry], values[pivot]);
      subtract(values[entry], {pivot + 1, rows.offsets[earlier + 1]}, {entry + 1, own.end});
    }
    if (least.floors != nullptr)
      values[rows.diagonals[row]] = least.raised(values[rows.diagonals[row]], row);
  }

  void subtract(Scalar multiple, Span from, Span to) const {
    if (larger(from.size(), to.size()) > most_uneven * smaller(from.size(), to.size())) {
      while (find_common(columns, from, columns, to)) {
        values[to.begin++] -= multiple * values[from.begin++];
      }
      return;
    }
    while (from.size() > 0 && to.size() > 0) {
      if (columns[from.begin] == columns[to.begin]) {
        values[to.begin++] -= multiple * values[from.begin++];
      } else if (columns[from.begin] < columns[to.begin]) {
        ++from.begin;
      } else {
        ++to.begin;
      }
    }
  }
};

template <class Scalar>
void factor_on_threads(const HostExecutor& host, const LuPlan& plan,
                       const SourceValues<Scalar>& given) {
  const triangular::TriangularPlan& lower = plan.triangles[0];
  status_of(plan)->first_not_finite = UINT64_MAX;
  const auto factor = [&]<class Column>(const Column* columns) {
    triangular::run_pipeline(
        "longstride::incomplete_lu::factor", host, lower.pipeline,
        FactorRows<Scalar, Column>{LuRows(plan), columns, lower.triangle.row_at_position, given,
                                   plan.work.data<Scalar>(), status_of(plan),
                                   PivotFloors<Scalar>(plan)});
  };
  if (plan.factors.columns.wide)
    return factor(static_cast<const Index*>(plan.factors.columns.data));
  factor(static_cast<const std::uint32_t*>(plan.factors.columns.data));
}

}  // namespace longstride::detail::ilu
