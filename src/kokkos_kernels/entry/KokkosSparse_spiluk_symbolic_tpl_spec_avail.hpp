#pragma once

#include "../spiluk.hpp"

#pragma GCC system_header
#include_next <KokkosSparse_spiluk_symbolic_tpl_spec_avail.hpp>
