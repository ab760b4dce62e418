#pragma once

// C = alpha A B + beta C, as the kernels see it.

#include <cstddef>

#include <longstride/base/scalar_type.hpp>
#include <longstride/core/geometry.hpp>

namespace longstride::detail::gemm {

/// The rows, the columns or the matrices of an operand. The stride is in bytes.
struct Axis {
  Index extent = 1;
  Index stride = 0;
  const Index* selection = nullptr;

  [[nodiscard]] LONGSTRIDE_INLINE Index index(Index i) const {
    return selection != nullptr ? selection[i] : i;
  }
  [[nodiscard]] LONGSTRIDE_INLINE Index offset(Index i) const { return index(i) * stride; }
  /// Lets the lanes beyond the edge of a tile read something harmless, without a test.
  [[nodiscard]] LONGSTRIDE_INLINE Index clamped_offset(Index i) const {
    return offset(smaller(i, extent - 1));
  }

  /// Whether to walk this axis in the innermost loop, rather than `other`.
  [[nodiscard]] LONGSTRIDE_INLINE bool is_closer_than(const Axis& other) const {
    return other.extent == 1 || (extent > 1 && stride <= other.stride);
  }
};

struct Operand {
  std::byte* data = nullptr;
  ScalarType type = ScalarType::float64;
  bool conjugate = false;
  Axis rows;
  Axis columns;
  /// Of a batch. One matrix, with a stride of 0, is shared by all products.
  Axis matrices{};

  [[nodiscard]] LONGSTRIDE_INLINE std::byte* at(Index row, Index column) const {
    return data + rows.offset(row) + columns.offset(column);
  }

  [[nodiscard]] LONGSTRIDE_INLINE Operand transposed() const {
    return {data, type, conjugate, columns, rows, matrices};
  }

  [[nodiscard]] LONGSTRIDE_INLINE Operand matrix(Index which) const {
    return {data + which * matrices.stride, type, conjugate, rows, columns};
  }

  /// Only `range` of its rows, columns or matrices.
  [[nodiscard]] Operand part(Axis Operand::* which, Span range) const {
    Operand kept = *this;
    Axis& axis = kept.*which;
    axis.extent = range.size();
    if (axis.selection != nullptr) {
      axis.selection += range.begin;
    } else {
      kept.data += range.begin * axis.stride;
    }
    return kept;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index size() const {
    return rows.extent * columns.extent * matrices.extent;
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool is_selected() const {
    return rows.selection != nullptr || columns.selection != nullptr;
  }

  /// A column-major operand of the same extents and type at `storage`.
  [[nodiscard]] Operand packed_at(std::byte* storage) const {
    const Index column_bytes = rows.extent * element_bytes(type);
    return {storage,
            type,
            false,
            {rows.extent, element_bytes(type)},
            {columns.extent, column_bytes},
            {matrices.extent, columns.extent * column_bytes}};
  }
};

LONGSTRIDE_INLINE bool is_zero(const Parts& value) {
  return value.real == 0 && value.imaginary == 0;
}

inline bool has_imaginary_part(const Operand& operand) { return is_complex_type(operand.type); }

/// C may be A itself only if B is square with at most this many columns.
inline constexpr Index widest_in_place = 64;

struct Operands {
  Operand a;
  Operand b;
  Operand c;

  [[nodiscard]] LONGSTRIDE_INLINE Index m() const { return c.rows.extent; }
  [[nodiscard]] LONGSTRIDE_INLINE Index n() const { return c.columns.extent; }
  [[nodiscard]] LONGSTRIDE_INLINE Index k() const { return a.columns.extent; }
  [[nodiscard]] LONGSTRIDE_INLINE Index count() const { return c.matrices.extent; }
};

struct Product : Operands {
  Product(const Operand& left, const Operand& right, const Operand& result,
          const Parts& alpha_value = {1, 0}, const Parts& beta_value = {0, 0},
          bool overwrites_a = false)
      : Operands{left, right, result},
        alpha(alpha_value),
        beta(beta_value),
        in_place(overwrites_a) {}

  Parts alpha;
  Parts beta;
  bool in_place;

  [[nodiscard]] ImaginaryParts imaginary_parts() const {
    return {has_imaginary_part(a), has_imaginary_part(b)};
  }
  [[nodiscard]] bool converts() const { return a.type != c.type || b.type != c.type; }

  [[nodiscard]] Product transposed() const {
    return {b.transposed(), a.transposed(), c.transposed(), alpha, beta, in_place};
  }

  /// The product that gives `range` of the rows of C.
  [[nodiscard]] Product rows(Span range) const {
    return {a.part(&Operand::rows, range), b, c.part(&Operand::rows, range), alpha, beta, in_place};
  }

  /// One product of a batch.
  [[nodiscard]] Product single(Index which) const {
    return {a.matrix(which), b.matrix(which), c.matrix(which), alpha, beta, in_place};
  }
};

/// Cuts a long k into parts, each with a C of its own, `bytes_apart` after the one before.
struct SplitK {
  Index splits = 1;
  Index bytes_apart = 0;

  [[nodiscard]] LONGSTRIDE_INLINE Span range_of(Index k, Index granule, Index split) const {
    return splits == 1 ? Span{0, k} : granular_share(k, granule, splits, split);
  }
};

}  // namespace longstride::detail::gemm
