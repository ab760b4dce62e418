#pragma once

#include <longstride/spgemm/plan.hpp>
#include "support/forms.hpp"

namespace longstride::tests {

struct SpgemmForm {
  decltype(&detail::spgemm::analyse_product<checks::Exec>) analyse;
  decltype(&detail::spgemm::write_product<checks::Exec>) write;
  decltype(&detail::spgemm::refresh_product<checks::Exec>) refresh;
};

SpgemmForm spgemm_in(Form form);

/// Whether or not that pays. The offsets of both matrices start at zero.
void give_map(detail::spgemm::SpgemmAnalysis& plan, const detail::Csr& a, const detail::Csr& b);

}  // namespace longstride::tests
