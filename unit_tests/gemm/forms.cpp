#include "gemm/forms.hpp"

#include <longstride/gemm/multiply.hpp>

namespace longstride::tests {

Multiply gemm_in(Form form) {
  if (form == Form::native) return detail::checked_gemm<checks::Exec>;
  return with_emulated_team<Multiply>(form, []<class F>(std::type_identity<F>) {
    return &detail::check_and_multiply<F, checks::Exec>;
  });
}

}  // namespace longstride::tests
