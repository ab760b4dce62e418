#pragma once

#include "../spgemm.hpp"

#pragma GCC system_header
#include_next <KokkosSparse_spgemm_numeric_tpl_spec_avail.hpp>
