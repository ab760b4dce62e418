#include <longstride/triangular/analysis/analysis.hpp>
#include <longstride/triangular/analysis/level_sizes.hpp>

namespace longstride::detail::triangular {

template <class Exec>
TriangularPlan make_triangular_plan(const Exec& exec, const Csr& matrix,
                                    const TriangularOptions& options) {
  return analyse<FormOf<Exec>>(exec, matrix, options);
}

template <class Exec>
void update_triangular_plan(const Exec& exec, TriangularPlan& plan, const Csr& given) {
  constexpr const char* function = "TriangularSolver::update_values";
  PatternChecks checks(function, exec);
  const PatternGuard guard = checks.queue("the matrix", given, plan.pattern);
  Csr matrix = given;
  const Lease offsets = rebase(exec, matrix, plan.pattern);
  if (given.is_vouched_for) return take_values<FormOf<Exec>>(exec, matrix, plan);

  if (plan.options.diagonal == Diagonal::stored) {
    const RowSummary summary =
        summarize_rows(exec, plan, analysed_rows_of(plan, matrix), matrix, guard);
    checks.judge();
    require_diagonal(function, summary);
  } else {
    checks.wait_and_judge();
  }
  take_values<FormOf<Exec>>(exec, matrix, plan);
  exec.fence("longstride::TriangularSolver::update_values");
}

template <class Exec>
std::vector<Index> level_sizes(const Exec& exec, const TriangularPlan& plan, const Csr& matrix) {
  return count_level_rows<FormOf<Exec>>(exec, plan, matrix);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                               \
  template std::vector<Index> level_sizes(const Exec&, const TriangularPlan&, const Csr&);         \
  LONGSTRIDE_ANALYSIS_STEPS(template, Exec)                                                        \
  template TriangularPlan make_triangular_plan(const Exec&, const Csr&, const TriangularOptions&); \
  template void update_triangular_plan(const Exec&, TriangularPlan&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::triangular
