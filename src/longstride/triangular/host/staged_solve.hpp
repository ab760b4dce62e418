#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/core/spaces.hpp>
#include <longstride/triangular/plan.hpp>

namespace longstride::detail {

/// Indices is IndexArray, or a plain pointer where all of the plan's indices are narrow.
template <class Scalar, class Stored, class Indices>
struct SolveRows {
  Indices offsets;
  Indices unknowns;
  Indices rows;
  const Stored* values;
  bool unit_diagonal;
  Vectors b;
  Vectors x;
  Index columns;

  LONGSTRIDE_INLINE void solve(Index position, Index column) const {
    const Index row = rows[position];
    const Index end = offsets[2 * position + 1];
    auto sum = load_value<Scalar>(b.address(row, column));
    const auto term = [&](Index entry) {
      return Scalar(values[entry]) * load_value<Scalar>(x.address(unknowns[entry], column));
    };
    Index entry = offsets[2 * position];
    // In a long row, only one addition in four waits for the one before.
    for (; end - entry >= 32; entry += 4) {
      sum -= (term(entry) + term(entry + 1)) + (term(entry + 2) + term(entry + 3));
    }
    for (; entry < end; ++entry) sum -= term(entry);
    store_value(unit_diagonal ? sum : divide(sum, Scalar(values[end])), x.address(row, column));
  }
};

template <class Solver>
void solve_in_tasks(const HostExecutor& host, const Stages& stages, const Solver& shared) {
  for (std::size_t stage = 0; stage + 1 < stages.stage_offsets.size(); ++stage) {
    const Index* bounds = stages.task_offsets.data() + stages.stage_offsets[stage];
    const Index tasks = stages.stage_offsets[stage + 1] - stages.stage_offsets[stage];
    host.run("longstride::triangular::solve", tasks, [&](Index task) {
      const Solver solver = shared;  // A local copy stays in registers.
      const Span positions{bounds[task], bounds[task + 1]};
      if (solver.columns == 1) {
        for (Index p = positions.begin; p < positions.end; ++p) solver.solve(p, 0);
        return;
      }
      for (Index p = positions.begin; p < positions.end; ++p) {
        for (Index column = 0; column < solver.columns; ++column) solver.solve(p, column);
      }
    });
  }
}

template <class Scalar, class Stored, class Exec>
void solve_in_stages(const Exec& exec, const TriangularPlan& plan, const Vectors& b,
                     const Vectors& x, Index columns) {
  const auto solver_with = [&]<class Indices>(Indices offsets, Indices unknowns, Indices rows) {
    return SolveRows<Scalar, Stored, Indices>{offsets,
                                              unknowns,
                                              rows,
                                              plan.values.data<Stored>(),
                                              plan.options.diagonal == Diagonal::unit,
                                              b,
                                              x,
                                              columns};
  };
  const GroupArrays entries = plan.entries.arrays();
  const KokkosHostExecutor<Exec> host(exec);
  if (entries.offsets.wide || entries.keys.wide) {
    return solve_in_tasks(host, plan.stages,
                          solver_with(entries.offsets, entries.keys, plan.row_at_position.array));
  }
  using Narrow = const std::uint32_t;
  solve_in_tasks(host, plan.stages,
                 solver_with(plan.entries.offsets.storage.data<Narrow>(),
                             plan.entries.keys.storage.data<Narrow>(),
                             plan.row_at_position.storage.data<Narrow>()));
}

}  // namespace longstride::detail
