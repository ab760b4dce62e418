#pragma once

#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/elementwise/temporary.hpp>
#include <longstride/triangular/solve/host/solve.hpp>
#include <longstride/triangular/solve/shared_values.hpp>
#include <longstride/triangular/solve/team/solve.hpp>

namespace longstride::detail::triangular {

/// The vectors and all the arithmetic have the type Scalar, and the plans' values the type Stored.
template <class Form, class Scalar, class Stored, class Exec>
void solve_as(const Exec& exec, const SolveJob& job) {
  if constexpr (!TeamForm<Form>) {
    solve_on_threads<Scalar, Stored>(exec, job);
  } else if (job.with_shared_values.stored_offsets != nullptr) {
    solve_on_teams<Form, Stored, Stored, 1, int, true>(exec, job);
  } else if (!job.plans.front().schedule.is_narrow || !job.plans.back().schedule.is_narrow) {
    solve_on_teams<Form, Scalar, Stored, 1, Index>(exec, job);
  } else if (job.columns == 1) {
    solve_on_teams<Form, Scalar, Stored, 1, int>(exec, job);
  } else {
    solve_on_teams<Form, Scalar, Stored, largest_pack_bytes / sizeof(Scalar), int>(exec, job);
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

  SolveJob job{plans, Vectors::of(input.array()), Vectors::of(x), x.rank == 2 ? x.extent[1] : 1};
  const Lease values =
      shares_values(plan) ? lend_shared_values<Form>(exec, function, x, job) : Lease();
  with_scalar(plan.type, [&]<class Stored>(Stored) {
    if (x.element_bytes == bytes_of<Stored>) {
      solve_as<Form, Stored, Stored>(exec, job);
    } else {
      solve_as<Form, Wide<Stored>, Stored>(exec, job);
    }
  });
}

}  // namespace longstride::detail::triangular
