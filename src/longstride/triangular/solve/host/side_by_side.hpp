#pragma once

#include <cstddef>

#include <longstride/core/geometry.hpp>

namespace longstride::detail::triangular {

/// Columns of b or x, and the memory where the elements of each row lie side by side. Strides are
/// in bytes.
struct SideBySide {
  std::byte* given;
  Index row_stride;
  Index column_stride;
  Index columns;
  Index element_bytes;
  std::byte* packed;
  Index packed_stride;

  /// What a packed row has beyond the columns becomes zero.
  void gather(Span rows) const;
  void scatter(Span rows) const;
};

}  // namespace longstride::detail::triangular
