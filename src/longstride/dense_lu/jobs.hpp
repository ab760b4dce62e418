#pragma once

// What the kernels of both forms are given.

#include <cstdint>

#include <longstride/base/scalar_type.hpp>

namespace longstride::detail::dense_lu {

inline constexpr const char* elimination_label = "longstride::dense_lu::eliminate";
inline constexpr const char* substitution_label = "longstride::dense_lu::substitute";

/// Holds the number of any row.
using Row = std::uint16_t;

/// Strides are in bytes.
struct Matrices {
  std::byte* data;
  Index matrix_stride;
  Index row_stride;
  Index column_stride;

  [[nodiscard]] LONGSTRIDE_INLINE std::byte* at(Index matrix, Index row, Index column) const {
    return data + matrix * matrix_stride + row * row_stride + column * column_stride;
  }
};

/// Gaussian elimination into L and U, or Gauss-Jordan elimination into inverses. A matrix with a
/// zero pivot or a result that is not finite is not written.
struct Elimination {
  ScalarType type;
  Index count;
  int width;
  Matrices given;
  Matrices result;
  /// For each row of the factors, the row of the matrix that it was. Null for inverses.
  Row* row_order;
  /// Unless it is null, this gets the address of the result if no matrix is singular.
  std::byte** address;

  [[nodiscard]] LONGSTRIDE_INLINE bool inverts() const { return row_order == nullptr; }
};

/// Each column of each matrix of b is a task.
struct Substitution {
  ScalarType type;
  Index count;
  int width;
  Index columns;
  Matrices b;
  Matrices x;
  /// Of the packed, column-major factors, which their row orders follow.
  const std::byte* const* address;
  Index factor_count;  ///< `count`, or 1 for all.

  template <class Scalar>
  [[nodiscard]] LONGSTRIDE_INLINE const Scalar* factors_of(Index matrix) const {
    return reinterpret_cast<const Scalar*>(*address) +
           (factor_count > 1 ? matrix : 0) * width * width;
  }

  [[nodiscard]] LONGSTRIDE_INLINE const Row* row_order_of(Index matrix) const {
    const std::byte* orders = *address + factor_count * width * width * element_bytes(type);
    return reinterpret_cast<const Row*>(orders) + (factor_count > 1 ? matrix : 0) * width;
  }
};

}  // namespace longstride::detail::dense_lu
