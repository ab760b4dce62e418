#pragma once

// What the kernels of a product read.

#include <cstdint>

#include <longstride/core/array.hpp>
#include <longstride/sparse/csr.hpp>
#include <longstride/spmv/row_sequence.hpp>

namespace longstride::detail::spmv {

struct SpmvOperands {
  Parts alpha;
  Array x;
  Parts beta;
  Array y;
  ScalarType type;  ///< Of all four. The matrix's fits in it.
};

/// How host threads share compressed rows. A tile writes the rows that lie in it. For a long row
/// that goes on it leaves a carry, and for one that ends in it a tail, so that a row is whole
/// before it is scaled.
struct RowTiles {
  Index count = 0;
  Mark* marks = nullptr;  ///< Before each tile, and at the end.
  /// The low 16 bits of where each row ends, which is all that a tile needs.
  const std::byte* row_ends = nullptr;
  Index row_end_stride = 0;
};

/// The same for a plan on teams, in which a warp takes one tile.
struct WarpTiles {
  Index count = 0;
  bool splits_rows = false;
  IndexArray marks{};  ///< Three for each tile, and for the end.
  std::uint16_t* row_ends = nullptr;
  /// Each column less the least of its tile, in the tiles where all of those are small. Both are
  /// null if such tiles are few.
  std::uint16_t* near_columns = nullptr;
  std::uint32_t* first_columns = nullptr;
  static constexpr std::uint32_t far = 0xffffffffU;

  [[nodiscard]] LONGSTRIDE_INLINE std::uint32_t first_column(Index tile) const {
    return first_columns != nullptr ? first_columns[tile] : far;
  }
  [[nodiscard]] LONGSTRIDE_INLINE Index first_row(Index tile) const { return marks[3 * tile]; }
  [[nodiscard]] LONGSTRIDE_INLINE Index first_entry(Index tile) const {
    return marks[3 * tile + 1];
  }
  /// If a split row begins in `tile`, the number of tiles from there on that leave a carry for it.
  [[nodiscard]] LONGSTRIDE_INLINE Index carries_from(Index tile) const {
    return marks[3 * tile + 5] >> 1;
  }
  /// Whether its first row began in an earlier tile.
  [[nodiscard]] LONGSTRIDE_INLINE bool continues_row(Index tile) const {
    return (marks[3 * tile + 2] & 1) != 0;
  }
  /// Among the partial sums of a pass, which has 2 * count for each column.
  [[nodiscard]] LONGSTRIDE_INLINE Index carry_place(Index tile, Index vector) const {
    return 2 * vector * count + tile;
  }
  [[nodiscard]] LONGSTRIDE_INLINE Index tail_place(Index tile, Index vector) const {
    return carry_place(tile, vector) + count;
  }
};

/// What the slices before one hold. Until they are summed, what that slice holds.
struct SliceStart {
  Index step = 0;
  Index delta = 0;  ///< In bytes of one lane.

  /// The steps of refused slices must not add up to an overflow.
  LONGSTRIDE_INLINE SliceStart& operator+=(const SliceStart& more) {
    return *this = {smaller(step + more.step, largest_index / 1024 / 1024), delta + more.delta};
  }
};

/// Slices of one row for each lane of a warp, padded to their longest row. Step j of a slice holds
/// entry j of each row. A column is the step's base plus a delta of 1, 2 or 4 bytes, in which all
/// ones mark padding. A slice whose deltas all equal their lanes stores none.
struct RowSlices {
  Index count = 0;
  int warps_shift = 0;  ///< So many warps share the steps of a slice.
  int run = 1;          ///< Or a warp takes so many slices, one after another.
  SliceStart* starts = nullptr;
  std::uint32_t* bases = nullptr;
  std::byte* deltas = nullptr;
};

/// The rows of op(M) as kernels read them: in slices if there are any, and otherwise compressed.
struct StoredRows {
  Csr rows;  ///< Its capacity bounds the entries. Slices have only its extents, values and type.
  RowSlices slices{};
  WarpTiles warp_tiles{};  ///< Of most plans on teams, in place of the offsets.
  RowTiles tiles{};        ///< On a host, in place of the offsets.
  /// On a host, each column less its row, if all of those are small.
  const std::int16_t* near_columns = nullptr;
  bool may_split_rows = true;
  /// Reads of x are so scattered that it pays to copy column-major vectors into rows.
  bool packs_x = false;
};

}  // namespace longstride::detail::spmv
