#pragma once

#include <longstride/core/borrow.hpp>
#include <longstride/primitives/arena.hpp>
#include <longstride/triangular/plan.hpp>

namespace longstride::detail::triangular {

/// Allocates the storage of `plan`, for its triangle and for what take_more(layout) takes. That
/// may overlay the values.
template <class Exec, class TakeMore>
void allocate_plan(const Exec& exec, TriangularPlan& plan, const TakeMore& take_more) {
  const Index size = plan.pattern.row_count;
  const Index value_bytes = element_bytes(plan.type);
  const auto lay_out = [&](Arena arena) {
    OrderedTriangle& triangle = plan.triangle;
    triangle.row_at_position = arena.take_indices(size, size - 1);
    triangle.offsets = arena.take_indices(size + 1, plan.entry_count);
    triangle.keys = arena.take_indices(plan.entry_count, size - 1);
    if (shares_values(plan) && plan.sorted.offsets.array.data == nullptr)
      plan.shared.offsets = arena.take_indices(size + 1, plan.pattern.entry_count);
    take_more(arena);
    if (shares_values(plan)) return arena.bytes();
    triangle.values = arena.take(plan.entry_count * value_bytes);
    if (plan.options.diagonal == Diagonal::stored)
      triangle.diagonal = arena.take(size * value_bytes);
    return arena.bytes();
  };
  plan.storage = allocate("longstride::triangular::plan", exec, lay_out(Arena()));
  lay_out(Arena(plan.storage.data()));
}

}  // namespace longstride::detail::triangular
