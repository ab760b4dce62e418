#include <longstride/ilu/phases.hpp>
#include <longstride/ilu/pivots.hpp>

namespace longstride::detail::ilu {

void require_values(const char* function, const LuPlan& plan) {
  if (plan.awaits_values)
    throw Error(message(function, "the matrix had no values; give them to update_values"));
}

template <class Exec>
LuPlan make_lu_plan(const Exec& exec, const Csr& matrix, const IluOptions& options,
                    const FactorStorage& storage) {
  return analyse_and_factor<FormOf<Exec>>(exec, matrix, options, storage);
}

template <class Exec>
void update_lu_plan(const Exec& exec, LuPlan& plan, const Csr& matrix) {
  factor_again<FormOf<Exec>>(exec, plan, matrix);
}

template <class Exec>
const TrianglePair& triangles_for(const Exec& exec, const LuPlan& plan, Operation operation) {
  return find_or_plan_triangles<FormOf<Exec>>(exec, plan, operation);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                              \
  template LuPlan make_lu_plan(const Exec&, const Csr&, const IluOptions&, const FactorStorage&); \
  template const TrianglePair& triangles_for(const Exec&, const LuPlan&, Operation);              \
  template PivotReport report_pivots(const Exec&, const LuPlan&);                                 \
  template void update_lu_plan(const Exec&, LuPlan&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::ilu
