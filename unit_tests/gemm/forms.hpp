#pragma once

#include <longstride/gemm.hpp>
#include "support/forms.hpp"

namespace longstride::tests {

using Multiply = void (*)(const checks::Exec&, const detail::Parts& alpha,
                          const detail::SelectedOperand& a, const detail::SelectedOperand& b,
                          const detail::Parts& beta, const detail::SelectedOperand& c, Workspace&);

Multiply gemm_in(Form form);

}  // namespace longstride::tests
