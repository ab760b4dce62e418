#pragma once

// How a solve gets at the values that its plan shares with a matrix.

#include <longstride/base/message.hpp>
#include <longstride/core/borrow.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/elementwise/separate.hpp>
#include <longstride/triangular/solve/job.hpp>

namespace longstride::detail::triangular {

/// Whether a kernel can read the values where they lie, for one column of their own type.
template <class Form>
bool can_read_in_place(const TriangularPlan& plan) {
  const IndexArray offsets = plan.shared.offsets;
  return offsets.data != nullptr && !offsets.wide &&
         (TeamForm<Form> ? plan.schedule.is_narrow : !plan.triangle.keys.wide);
}

/// Sets the triangle of `job`. Several columns, or wider ones, repay a copy in the plan's order,
/// which the result holds.
template <class Form, class Exec>
[[nodiscard]] Lease lend_shared_values(const Exec& exec, const char* function, const Array& x,
                                       SolveJob& job) {
  const TriangularPlan& plan = job.plans.front();
  const Index bytes = element_bytes(plan.type);
  auto* stored = static_cast<std::byte*>(plan.shared.values);
  if (stored == nullptr && plan.pattern.entry_count > 0)
    throw Error(message(function, "the matrix had no values; give them to update_values"));
  const bool may_overlap = is_undecided(function, "x", x, "the values of the matrix",
                                        {stored, bytes, 1, {plan.pattern.entry_count}, {bytes}});

  OrderedTriangle& triangle = job.with_shared_values;
  triangle = plan.triangle;
  const bool has_diagonal = plan.options.diagonal == Diagonal::stored;
  if (can_read_in_place<Form>(plan) && job.columns == 1 && x.element_bytes == bytes &&
      !may_overlap) {
    triangle.values = stored;
    triangle.diagonal = has_diagonal ? stored : nullptr;
    triangle.stored_offsets = static_cast<const std::uint32_t*>(plan.shared.offsets.data);
    triangle.stored_step = runs_backward(plan.options) ? -1 : 1;
    return {};
  }
  Lease copy = borrow(plan.pool, "longstride::triangular::values", exec,
                      (plan.entry_count + (has_diagonal ? plan.pattern.row_count : 0)) * bytes);
  triangle.values = copy.data();
  triangle.diagonal = has_diagonal ? copy.data() + plan.entry_count * bytes : nullptr;
  load_values<Form>(exec, plan.shared, plan, triangle);
  return copy;
}

}  // namespace longstride::detail::triangular
