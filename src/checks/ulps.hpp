#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

namespace longstride::checks {

/// The error of `found` in units of the last place of Real. Overflow and NaN must agree.
template <class Real>
double ulps(Real found, long double exact) {
  using Limits = std::numeric_limits<Real>;
  if (found == static_cast<Real>(exact) && std::isinf(found)) return 0;
  if (std::isnan(exact) || std::isnan(found))
    return std::isnan(exact) && std::isnan(found) ? 0 : HUGE_VAL;
  if (std::isinf(exact)) return HUGE_VAL;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(found - exact), Limits::digits - 1 - exponent));
}

}  // namespace longstride::checks
