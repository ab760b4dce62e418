#pragma once

#include "../sptrsv.hpp"

#pragma GCC system_header
#include_next <KokkosSparse_sptrsv_symbolic_tpl_spec_avail.hpp>
