#pragma once

#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/elementwise/temporary.hpp>
#include <longstride/triangular/solve/host/solve.hpp>
#include <longstride/triangular/solve/team/solve.hpp>

namespace longstride::detail::triangular {

/// The vectors and all the arithmetic have the type Scalar, and the plans' values the type Stored.
template <class Form, class Scalar, class Stored, class Exec>
void solve_as(const Exec& exec, std::span<const TriangularPlan> plans, const Vectors& b,
              const Vectors& x, Index columns) {
  if constexpr (!TeamForm<Form>) {
    solve_on_threads<Scalar, Stored>(exec, plans, b, x, columns);
  } else if (!plans.front().schedule.is_narrow || !plans.back().schedule.is_narrow) {
    solve_on_teams<Form, Scalar, Stored, 1, Index>(exec, plans, b, x, columns);
  } else if (columns == 1) {
    solve_on_teams<Form, Scalar, Stored, 1, int>(exec, plans, b, x, columns);
  } else {
    solve_on_teams<Form, Scalar, Stored, largest_pack_bytes / sizeof(Scalar), int>(exec, plans, b,
                                                                                   x, columns);
  }
}

template <class Form, class Exec>
void check_and_solve(const Exec& exec, const char* function, std::span<const TriangularPlan> plans,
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
    const Vectors from = Vectors::of(input.array());
    const Index columns = x.rank == 2 ? x.extent[1] : 1;
    if (x.element_bytes == bytes_of<Stored>) {
      solve_as<Form, Stored, Stored>(exec, plans, from, Vectors::of(x), columns);
    } else {
      solve_as<Form, Wide<Stored>, Stored>(exec, plans, from, Vectors::of(x), columns);
    }
  });
}

}  // namespace longstride::detail::triangular
