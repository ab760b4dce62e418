#pragma once

#include <cstdint>

#include <longstride/core/array.hpp>
#include <longstride/core/pool.hpp>
#include <longstride/sparse/csr.hpp>

namespace longstride::detail::spmv {

struct Orientation {
  bool transposes = false;
  bool conjugates = false;
};

struct SpmvOperands {
  Parts alpha;
  Array x;
  Parts beta;
  Array y;
};

/// Compressed rows, cut into tiles that have nearly equal sums of rows and entries. A tile writes
/// the rows that lie in it. For a long row that goes on it leaves a carry, and for one that ends in
/// it a tail, so that a row is whole before it is scaled.
struct RowTiles {
  Index count = 0;
  bool splits_rows = false;
  IndexArray marks;  ///< Three for each tile, and for the end.
  /// The low bits of where each row ends, which is all that a tile needs.
  std::uint16_t* row_ends = nullptr;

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
  /// Counted from the first entry of the tile in which it ends.
  [[nodiscard]] LONGSTRIDE_INLINE int end_of(Index row, Index first_entry) const {
    return static_cast<std::uint16_t>(row_ends[row] - first_entry);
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

/// A matrix with its operation applied, in slices if there are any and otherwise in tiles.
struct SpmvFormat {
  Pattern given;
  Orientation orientation;
  ScalarType type = ScalarType::float64;
  bool merges_duplicates = false;
  /// Reads of x are so scattered that it pays to copy column-major vectors into rows.
  bool packs_x = false;

  RowSlices slices;
  RowTiles tiles;
  IndexArray columns;
  /// On a host, each column less its row, if all of those are small.
  const std::int16_t* near_columns = nullptr;
  void* values = nullptr;

  Buffer row_storage;
  Buffer column_storage;
  Buffer value_storage;
  SharedPool pool = std::make_shared<Pool>();  ///< For what each product writes.

  [[nodiscard]] Index row_count() const {
    return orientation.transposes ? given.column_count : given.row_count;
  }
  [[nodiscard]] Index column_count() const {
    return orientation.transposes ? given.row_count : given.column_count;
  }
};

template <class Exec>
SpmvFormat make_spmv_format(const Exec& exec, const Csr& matrix, Orientation orientation);

template <class Exec>
void update_spmv_format(const Exec& exec, SpmvFormat& format, const Csr& matrix);

template <class Exec>
void multiply_by_format(const Exec& exec, const SpmvFormat& format, const SpmvOperands& operands);

template <class Exec>
void multiply_once(const Exec& exec, const Csr& matrix, Orientation orientation,
                   const SpmvOperands& operands);

}  // namespace longstride::detail::spmv
