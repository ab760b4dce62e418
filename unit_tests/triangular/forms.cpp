#include "triangular/forms.hpp"

#include <longstride/triangular/analysis.hpp>
#include <longstride/triangular/solve.hpp>

namespace longstride::tests {

SolverForm solver_in(Form form) {
  using checks::Exec;
  if (form == Form::native)
    return {detail::make_triangular_plan<Exec>, detail::solve_with_plan<Exec>};
  return with_emulated_team<SolverForm>(form, []<class F>(std::type_identity<F>) {
    return SolverForm{detail::analyse<F, Exec>, detail::check_and_solve<F, Exec>};
  });
}

}  // namespace longstride::tests
