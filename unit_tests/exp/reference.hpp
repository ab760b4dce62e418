#pragma once

#include <complex>

namespace longstride::tests {

/// exp(x + iy) for finite arguments, computed in quadruple precision.
std::complex<long double> reference_exp(double x, double y);

/// The double nearest to multiple * pi / 2.
double multiple_of_half_pi(double multiple);

}  // namespace longstride::tests
