#pragma once

#include "../spmv.hpp"

#pragma GCC system_header
#include_next <KokkosSparse_spmv_tpl_spec_avail.hpp>
