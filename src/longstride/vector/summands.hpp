#pragma once

#include <longstride/elementwise/dense_columns.hpp>

namespace longstride::detail::vector {

/// Columns whose type fits in that of their sum.
struct Summands : DenseColumns {
  ScalarType type;
};

}  // namespace longstride::detail::vector
