#include <longstride/triangular/analysis/analysis.hpp>

namespace longstride::detail::triangular {

template <class Exec>
TriangularPlan make_triangular_plan(const Exec& exec, const Csr& matrix,
                                    const TriangularOptions& options) {
  return analyse<FormOf<Exec>>(exec, matrix, options);
}

template <class Exec>
void update_triangular_plan(const Exec& exec, TriangularPlan& plan, const Csr& matrix) {
  constexpr const char* function = "TriangularSolver::update_values";
  require_same_pattern(function, "the matrix", inspect(function, "the matrix", exec, matrix),
                       plan.pattern);
  if (plan.options.diagonal == Diagonal::stored) {
    check_rows(function, exec, plan, analysed_rows_of(plan, matrix), matrix);
  }
  load_values<FormOf<Exec>>(exec, matrix, plan);
  exec.fence("longstride::TriangularSolver::update_values");
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                               \
  LONGSTRIDE_ANALYSIS_STEPS(template, Exec)                                                        \
  template TriangularPlan make_triangular_plan(const Exec&, const Csr&, const TriangularOptions&); \
  template void update_triangular_plan(const Exec&, TriangularPlan&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::triangular
