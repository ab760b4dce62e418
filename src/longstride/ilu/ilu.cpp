#include <longstride/ilu/phases.hpp>

namespace longstride::detail::ilu {

template <class Exec>
LuPlan make_lu_plan(const Exec& exec, const Csr& matrix, const AllocateFactors& allocate_factors) {
  return analyse_and_factor<FormOf<Exec>>(exec, matrix, allocate_factors);
}

template <class Exec>
void update_lu_plan(const Exec& exec, LuPlan& plan, const Csr& matrix) {
  factor_again<FormOf<Exec>>(exec, plan, matrix);
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                             \
  template LuPlan make_lu_plan(const Exec&, const Csr&, const AllocateFactors&); \
  template void update_lu_plan(const Exec&, LuPlan&, const Csr&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail::ilu
