#pragma once

#include "../gemm.hpp"

#pragma GCC system_header
#include_next <KokkosBlas2_gemv_tpl_spec_avail.hpp>
