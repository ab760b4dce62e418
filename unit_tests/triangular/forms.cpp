#include "triangular/forms.hpp"

#include <longstride/ilu/phases.hpp>
#include <longstride/triangular/solve/solve.hpp>

namespace longstride::tests {

SolverForm solver_in(Form form) {
  using namespace detail;
  using checks::Exec;
  if (form == Form::native) {
    return {make_triangular_plan<Exec>, solve_with_plans<Exec>, make_lu_plan<Exec>,
            update_lu_plan<Exec>};
  }
  return with_emulated_team<SolverForm>(form, []<class F>(std::type_identity<F>) {
    return SolverForm{analyse<F, Exec>, check_and_solve<F, Exec>, analyse_and_factor<F, Exec>,
                      factor_again<F, Exec>};
  });
}

}  // namespace longstride::tests
