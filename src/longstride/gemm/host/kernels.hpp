#pragma once

// What the host's loops over blocks ask of an element type and an instruction set. Those loops see
// only bytes, so they are compiled once.

#include <longstride/arch/host/instruction_set.hpp>
#include <longstride/gemm/product.hpp>
#include <longstride/gemm/tuning.hpp>

namespace longstride::detail::gemm {

inline constexpr Index cache_line_bytes = 64;

/// At least `bytes`, in an odd number of cache lines. Columns so far apart spread over the cache.
constexpr Index odd_lines(Index bytes) {
  return (ceil_div(bytes, cache_line_bytes) | 1) * cache_line_bytes;
}

/// Whether a micro-kernel can read the operand where it lies, given the right strides.
inline bool is_plain(const Operand& operand, const Product& product) {
  return operand.type == product.c.type && !operand.is_selected();
}

inline bool is_shared(const Operand& operand) {
  return operand.matrices.stride == 0 || operand.matrices.extent == 1;
}

inline bool is_contiguous(const Axis& axis, Index element_bytes) {
  return axis.selection == nullptr && (axis.stride == element_bytes || axis.extent == 1);
}

/// Whether its columns are so short that it is widened as one run, and keeps its layout.
inline bool is_widened_as_one(const Operand& operand, const Product& product) {
  const Index stored = element_bytes(operand.type);
  return operand.type != product.c.type && operand.rows.extent <= tuning::longest_joined_column &&
         is_contiguous(operand.rows, stored) &&
         is_contiguous(operand.columns, operand.rows.extent * stored);
}

/// C = alpha A B + beta C, where A and B may be conjugated.
struct Scaling {
  Parts alpha;
  Parts beta;
  bool conjugates_a;
  bool conjugates_b;
  ImaginaryParts imaginary_parts{};

  /// For sums that go to a buffer first.
  [[nodiscard]] Scaling unscaled() const {
    return {{1, 0}, {0, 0}, conjugates_a, conjugates_b, imaginary_parts};
  }
};

inline Scaling scaling_of(const Product& product) {
  return {product.alpha, product.beta, product.a.conjugate, product.b.conjugate,
          product.imaginary_parts()};
}

/// A matrix as a micro-kernel walks it. All steps are in bytes.
struct Walk {
  std::byte* data;
  Index step;    ///< To the next k, or row of C. In dot products, to the next row of A.
  Index column;  ///< To the next column of B or C, or row of an interleaved A.
  Index next;    ///< To the next tile.
  Index ahead;   ///< To what should be prefetched.
};

/// Tiles of one shape. The rows of C are contiguous. So are those of A, except in dot products,
/// where the steps of k of A and B are. In interleaved products, each tile lies next to the one
/// before.
struct Tiles {
  Walk a;
  Walk b;
  Walk c;
  Index count;
  Index k;
  int rows;
  int columns;
  const Scaling* scaling;
};

/// Copies a block into panels of `width` rows. Within a panel, each column follows the one before.
struct Packing {
  const Operand& operand;
  Span rows;
  Span columns;
  Index width;
  std::byte* panels;
  bool goes_down = false;  ///< The next blocks are below this one, and few columns wide.
};

/// Scales sums whose rows are contiguous into a block of C that may lie in any way.
struct Scattering {
  const Product& product;
  Span rows;
  Span columns;
  const std::byte* sums;
  Index column_bytes;
};

struct HostKernels {
  static constexpr int most_vectors = 3;
  static constexpr int most_columns = 8;
  static constexpr int dot_rows = 4;

  using Multiply = void (*)(const Tiles&);

  Index element_bytes;
  Index parts;  ///< Real numbers in an element.
  Index lanes;  ///< Elements in a vector.
  Index mr;
  Index nr;
  Index dot_columns;
  Index interleaved_side;
  /// By the vectors and the columns of the tile, each less one.
  Multiply outer_products[most_vectors][most_columns];
  Multiply dot_products[most_columns];
  Multiply interleaved_products;
  void (*pack)(const Packing&);
  void (*scatter)(const Scattering&);

  [[nodiscard]] Multiply outer_products_for(const Tiles& tiles) const {
    const int vectors = tiles.rows > 2 * lanes ? 3 : tiles.rows > lanes ? 2 : 1;
    return outer_products[vectors - 1][tiles.columns - 1];
  }
};

const HostKernels& host_kernels(ScalarType type, arch::InstructionSet set);

}  // namespace longstride::detail::gemm
