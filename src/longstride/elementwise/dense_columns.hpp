#pragma once

#include <longstride/base/unaligned.hpp>
#include <longstride/core/array.hpp>

namespace longstride::detail {

/// An Array of rank 1 or 2 as a kernel holds it. Strides are in bytes.
struct DenseColumns {
  std::byte* data = nullptr;
  Index rows = 0;
  Index count = 0;
  Index row_stride = 0;
  Index column_stride = 0;

  static DenseColumns of(const Array& array) {
    return {array.data, array.extent[0], array.rank == 2 ? array.extent[1] : 1, array.stride[0],
            array.stride[1]};
  }

  [[nodiscard]] Array as_array(Index element_bytes) const {
    return {data, element_bytes, 2, {rows, count}, {row_stride, column_stride}};
  }

  [[nodiscard]] DenseColumns part(Index first, Index columns) const {
    return {address(0, first), rows, columns, row_stride, column_stride};
  }

  /// Whether the elements of a row are closer together than those of a column.
  [[nodiscard]] bool is_row_major() const { return count > 1 && column_stride < row_stride; }

  [[nodiscard]] LONGSTRIDE_INLINE std::byte* address(Index row, Index column) const {
    return data + row * row_stride + column * column_stride;
  }

  template <class Scalar>
  [[nodiscard]] LONGSTRIDE_INLINE Scalar load(Index row, Index column) const {
    return load_value<Scalar>(address(row, column));
  }
};

}  // namespace longstride::detail
