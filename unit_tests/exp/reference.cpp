#include "exp/reference.hpp"

#include <algorithm>

#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

// The C library has these, but declares them only for some compilers.
extern "C" {
Quad quad_exp(Quad) __asm__("expf128");
Quad quad_cos(Quad) __asm__("cosf128");
Quad quad_sin(Quad) __asm__("sinf128");
Quad quad_acos(Quad) __asm__("acosf128");
}

namespace longstride::tests {

std::complex<long double> reference_exp(double x, double y) {
  const Quad length = quad_exp(std::clamp(x, -5000.0, 5000.0));
  return {static_cast<long double>(length * quad_cos(y)),
          static_cast<long double>(length * quad_sin(y))};
}

double multiple_of_half_pi(double multiple) { return static_cast<double>(multiple * quad_acos(0)); }

}  // namespace longstride::tests
