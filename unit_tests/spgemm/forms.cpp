#include "spgemm/forms.hpp"

#include <longstride/spgemm/refresh.hpp>

namespace longstride::tests {

SpgemmForm spgemm_in(Form form) {
  using checks::Exec;
  if (form == Form::native)
    return {detail::spgemm::analyse_product<Exec>, detail::spgemm::write_product<Exec>,
            detail::spgemm::refresh_product<Exec>};
  return with_emulated_team<SpgemmForm, team_widths>(form, []<class F>(std::type_identity<F>) {
    return SpgemmForm{detail::spgemm::symbolic_phase<F, Exec>,
                      detail::spgemm::fill_product<F, Exec>,
                      detail::spgemm::refill_product<F, Exec>};
  });
}

void give_map(detail::spgemm::SpgemmAnalysis& plan, const detail::Csr& a, const detail::Csr& b) {
  if (plan.entry_count > 0)
    plan.map = detail::spgemm::make_map(checks::Exec(), detail::spgemm::operands_of(plan, a, b));
}

}  // namespace longstride::tests
