#pragma once

#include <longstride/core/forms.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/triangular/rules.hpp>
#include <longstride/triangular/team/slices.hpp>
#include <longstride/triangular/values.hpp>

namespace longstride::detail {

/// Sets the levels and stages of `plan`, and returns the step at each position.
template <class Exec>
IndexBuffer schedule_stages(const Exec& exec, const Groups& needs, TriangularPlan& plan) {
  const Dependencies graph{needs.group_count, needs.offsets.array, needs.keys.array};
  exec.fence("longstride::triangular::schedule");
  StagedOrder order = schedule_for_threads(graph, exec.concurrency());
  plan.level_count = order.level_count;
  plan.stages = std::move(order.stages);
  IndexBuffer steps("longstride::triangular::schedule", exec, graph.step_count, largest_index);
  upload(exec, steps.storage.data<Index>(), order.step_at_position.data(), graph.step_count);
  return steps;
}

struct RecordOrder {
  Substitution substitution;
  IndexArray step_at_position;
  IndexArray row_at_position;
  IndexArray position_of_row;

  KOKKOS_FUNCTION void operator()(Index position) const {
    const Index row = substitution.step(step_at_position[position]);
    row_at_position.set(position, row);
    position_of_row.set(row, position);
  }
};

/// Chooses the order of the rows, and returns the position of each.
template <class Form, class Exec>
IndexBuffer order_rows(const Exec& exec, const Csr& matrix, TriangularPlan& plan) {
  constexpr const char* label = "longstride::triangular::order";
  const Index size = matrix.row_count;
  const Substitution substitution(size, plan.options);
  const Groups needs =
      group_entries("longstride::triangular::dependencies", exec, matrix, plan.pattern.entry_count,
                    {size, size, false}, DependencyRule{substitution});
  IndexBuffer steps;
  if constexpr (TeamForm<Form>) {
    steps = schedule_slices<Form>(exec, needs, plan);
  } else {
    steps = schedule_stages(exec, needs, plan);
  }
  plan.row_at_position = IndexBuffer(label, exec, size, size - 1);
  IndexBuffer positions(label, exec, size, size - 1);
  for_each_index(
      label, exec, size,
      RecordOrder{substitution, steps.array, plan.row_at_position.array, positions.array});
  return positions;
}

template <class Form, class Exec>
TriangularPlan analyse(const Exec& exec, const Csr& matrix, const TriangularOptions& options) {
  constexpr const char* function = "TriangularSolver";
  const Index size = matrix.row_count;
  if (matrix.column_count != size) {
    throw ShapeError(
        message(function, "the matrix is ", size, " x ", matrix.column_count, ", not square"));
  }
  TriangularPlan plan;
  plan.options = options;
  plan.pattern = inspect(function, "the matrix", exec, matrix);
  plan.type = matrix.type;
  if (size == 0) return plan;

  IndexBuffer positions = order_rows<Form>(exec, matrix, plan);
  plan.entries =
      group_entries("longstride::triangular::entries", exec, matrix, plan.pattern.entry_count,
                    {2 * size, size, true},
                    PlanRule{Substitution(size, options), positions.array, TeamForm<Form>});
  if constexpr (TeamForm<Form>) plan.position_of_row = std::move(positions);
  load_values(function, exec, matrix, plan);
  return plan;
}

}  // namespace longstride::detail
