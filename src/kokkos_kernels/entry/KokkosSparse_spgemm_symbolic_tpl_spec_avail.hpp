#pragma once

#include "../spgemm.hpp"

#pragma GCC system_header
#include_next <KokkosSparse_spgemm_symbolic_tpl_spec_avail.hpp>
