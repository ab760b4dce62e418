#pragma once

#include <string>

#include "calibrate/fit.hpp"

namespace longstride::calibration {

/// The text of gemm/team/costs_with_mma.hpp, or of the one without.
std::string cost_header(const FittedCosts& costs, bool has_double_mma, const std::string& device);

}  // namespace longstride::calibration
