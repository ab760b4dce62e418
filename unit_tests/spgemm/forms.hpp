#pragma once

#include <longstride/spgemm/plan.hpp>
#include "support/forms.hpp"

namespace longstride::tests {

struct SpgemmForm {
  decltype(&detail::analyse_product<checks::Exec>) analyse;
  decltype(&detail::write_product<checks::Exec>) write;
  decltype(&detail::refresh_product<checks::Exec>) refresh;
};

SpgemmForm spgemm_in(Form form);

/// No kernel of SpGEMM uses an optional trait, so only the width of a warp matters.
inline std::vector<Form> spgemm_forms() {
  std::vector<Form> forms = all_forms();
  std::erase_if(forms, [](Form form) { return form == Form::lanes_32 || form == Form::lanes_64; });
  return forms;
}

}  // namespace longstride::tests
