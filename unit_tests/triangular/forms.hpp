#pragma once

#include <longstride/triangular/plan.hpp>
#include "support/forms.hpp"

namespace longstride::tests {

struct SolverForm {
  decltype(&detail::make_triangular_plan<checks::Exec>) analyse;
  decltype(&detail::solve_with_plan<checks::Exec>) solve;
};

SolverForm solver_in(Form form);

}  // namespace longstride::tests
