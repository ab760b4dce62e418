#pragma once

#include <longstride/ilu/plan.hpp>
#include "support/forms.hpp"

namespace longstride::tests {

struct SolverForm {
  decltype(&detail::make_triangular_plan<checks::Exec>) analyse;
  decltype(&detail::solve_with_plans<checks::Exec>) solve;
  decltype(&detail::make_lu_plan<checks::Exec>) factor;
  decltype(&detail::update_lu_plan<checks::Exec>) factor_again;
};

SolverForm solver_in(Form form);

}  // namespace longstride::tests
