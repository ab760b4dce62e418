#pragma once

#include "../vectors.hpp"

#pragma GCC system_header
#include_next <KokkosBlas1_dot_tpl_spec_avail.hpp>
