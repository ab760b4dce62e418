#pragma once

#include <longstride/triangular/plan.hpp>

namespace longstride::detail::triangular {

/// A solve whose arguments have been checked.
struct SolveJob {
  std::span<const TriangularPlan> plans;  ///< Solved with in turn.
  Vectors b;
  Vectors x;
  Index columns;
  OrderedTriangle with_shared_values{};  ///< Of a single plan that has none of its own.

  [[nodiscard]] const OrderedTriangle& triangle_of(const TriangularPlan& plan) const {
    return shares_values(plan) ? with_shared_values : plan.triangle;
  }
};

}  // namespace longstride::detail::triangular
