#pragma once

#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/elementwise/temporary.hpp>
#include <longstride/triangular/host/staged_solve.hpp>
#include <longstride/triangular/team/solve.hpp>

namespace longstride::detail {

template <class Form, class Exec>
void check_and_solve(const Exec& exec, TriangularPlan& plan, const Array& b, const Array& x) {
  constexpr const char* function = "TriangularSolver::solve";
  require_same_shape(function, x, b);
  if (x.extent[0] != plan.pattern.row_count) {
    throw ShapeError(message(function, "b and x have ", x.extent[0], " rows but the matrix has ",
                             plan.pattern.row_count));
  }
  const SafeInput input(function, "longstride::triangular::temporary", exec, x, b);
  if (x.size() == 0) return;

  const Index columns = x.rank == 2 ? x.extent[1] : 1;
  const Vectors from(input.array());
  const Vectors to(x);
  with_scalar(plan.type, [&]<class Scalar>(Scalar) {
    if constexpr (!TeamForm<Form>) {
      solve_in_stages<Scalar>(exec, plan, from, to, columns);
    } else if (columns == 1) {
      solve_on_teams<Form, Scalar, 1>(exec, plan, from, to, columns);
    } else {
      solve_on_teams<Form, Scalar, 16 / sizeof(Scalar)>(exec, plan, from, to, columns);
    }
  });
}

}  // namespace longstride::detail
