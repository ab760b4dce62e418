#include "triangular/forms.hpp"

#include <longstride/ilu/phases.hpp>
#include <longstride/triangular/solve/solve.hpp>

namespace longstride::tests {

SolverForm solver_in(Form form) {
  using namespace detail;
  using checks::Exec;
  if (form == Form::native) {
    return {triangular::make_triangular_plan<Exec>, triangular::solve_with_plans<Exec>,
            ilu::make_lu_plan<Exec>, ilu::update_lu_plan<Exec>, ilu::triangles_for<Exec>};
  }
  return with_emulated_team<SolverForm>(form, []<class F>(std::type_identity<F>) {
    return SolverForm{triangular::analyse<F, Exec>, triangular::check_and_solve<F, Exec>,
                      ilu::analyse_and_factor<F, Exec>, ilu::factor_again<F, Exec>,
                      ilu::find_or_plan_triangles<F, Exec>};
  });
}

}  // namespace longstride::tests
