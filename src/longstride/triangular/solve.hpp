#pragma once

#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/elementwise/temporary.hpp>
#include <longstride/triangular/host/staged_solve.hpp>
#include <longstride/triangular/team/solve.hpp>

namespace longstride::detail {

/// The vectors and all the arithmetic have the type Scalar, and the plan's values the type Stored.
template <class Form, class Scalar, class Stored, class Exec>
void solve_as(const Exec& exec, TriangularPlan& plan, const Vectors& b, const Vectors& x,
              Index columns) {
  if constexpr (!TeamForm<Form>) {
    solve_in_stages<Scalar, Stored>(exec, plan, b, x, columns);
  } else if (columns == 1) {
    solve_on_teams<Form, Scalar, Stored, 1>(exec, plan, b, x, columns);
  } else {
    solve_on_teams<Form, Scalar, Stored, 16 / sizeof(Scalar)>(exec, plan, b, x, columns);
  }
}

template <class Form, class Exec>
void check_and_solve(const Exec& exec, const char* function, std::span<TriangularPlan> plans,
                     const Array& b, const Array& x) {
  const TriangularPlan& plan = plans.front();
  require_same_shape(function, x, b);
  if (x.extent[0] != plan.pattern.row_count) {
    throw ShapeError(message(function, "b and x have ", x.extent[0], " rows but the matrix has ",
                             plan.pattern.row_count));
  }
  const SafeInput input(function, "longstride::triangular::temporary", exec, x, b);
  if (x.size() == 0) return;

  with_scalar(plan.type, [&]<class Stored>(Stored) {
    Vectors from(input.array());
    const Index columns = x.rank == 2 ? x.extent[1] : 1;
    for (TriangularPlan& next : plans) {
      if (x.element_bytes == bytes_of<Stored>) {
        solve_as<Form, Stored, Stored>(exec, next, from, Vectors(x), columns);
      } else {
        solve_as<Form, Wide<Stored>, Stored>(exec, next, from, Vectors(x), columns);
      }
      from = Vectors(x);
    }
  });
}

}  // namespace longstride::detail
