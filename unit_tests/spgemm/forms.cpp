#include "spgemm/forms.hpp"

#include <longstride/spgemm/refresh.hpp>

namespace longstride::tests {

SpgemmForm spgemm_in(Form form) {
  using checks::Exec;
  if (form == Form::native)
    return {detail::analyse_product<Exec>, detail::write_product<Exec>,
            detail::refresh_product<Exec>};
  return with_emulated_team<SpgemmForm, team_widths>(form, []<class F>(std::type_identity<F>) {
    return SpgemmForm{detail::symbolic_phase<F, Exec>, detail::fill_product<F, Exec>,
                      detail::refill_product<F, Exec>};
  });
}

}  // namespace longstride::tests
