#pragma once

#include <longstride/ilu/plan.hpp>
#include "support/forms.hpp"

namespace longstride::tests {

struct SolverForm {
  decltype(&detail::triangular::make_triangular_plan<checks::Exec>) analyse;
  decltype(&detail::triangular::solve_with_plans<checks::Exec>) solve;
  decltype(&detail::ilu::make_lu_plan<checks::Exec>) factor;
  decltype(&detail::ilu::update_lu_plan<checks::Exec>) factor_again;
  decltype(&detail::ilu::triangles_for<checks::Exec>) triangles;
};

SolverForm solver_in(Form form);

}  // namespace longstride::tests
