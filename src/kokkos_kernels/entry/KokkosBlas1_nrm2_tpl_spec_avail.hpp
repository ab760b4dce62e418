#pragma once

#include "../vectors.hpp"

#pragma GCC system_header
#include_next <KokkosBlas1_nrm2_tpl_spec_avail.hpp>
