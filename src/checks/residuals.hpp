#pragma once

#include <longstride/core/array.hpp>
#include <longstride/sparse/csr.hpp>
#include <longstride/triangular/options.hpp>

// Measures of sparse results that use none of the kernels they check. They run on the default
// execution space, for double and complex<double>. A NaN gives an infinite error.
namespace longstride::checks {

double frobenius_norm(const detail::Csr& matrix);

double largest_magnitude(detail::ScalarType type, const detail::Array& vectors);

/// The largest |b - T x| / (|b| + |T| |x|) over all rows and columns.
double backward_error(const detail::Csr& matrix, const TriangularOptions& options,
                      const detail::Array& b, const detail::Array& x);

/// The largest |C x - A (B x)| / (|A| |B| |x|) over all rows, for a random x. It is infinite if a
/// row of C is not strictly ascending.
double product_error(const detail::Csr& a, const detail::Csr& b, const detail::Csr& c);

/// Errors of right results in double stay far below this.
inline constexpr double error_limit = 1e-10;

}  // namespace longstride::checks
