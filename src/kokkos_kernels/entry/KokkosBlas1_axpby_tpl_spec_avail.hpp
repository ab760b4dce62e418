#pragma once

#include "../vectors.hpp"

#pragma GCC system_header
#include_next <KokkosBlas1_axpby_tpl_spec_avail.hpp>
