#pragma once

#include "../spadd.hpp"

#pragma GCC system_header
#include_next <KokkosSparse_spadd_tpl_spec_avail.hpp>
