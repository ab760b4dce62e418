#pragma once

// The schedule for teams. Rows are sorted by level and then by the lanes they need, and cut into
// slices of a warp each.
//
// In a sync-free solve, consecutive rows that each need the one before, as in a dense block or a
// chain, form a bundle if that delays none of them. A bundle has the level of its first row, so its
// rows are neighbours and pass their unknowns through a team's scratch memory.

#include <cstdint>
#include <vector>

#include <longstride/arch/bits.hpp>
#include <longstride/core/buffer.hpp>
#include <longstride/core/geometry.hpp>
#include <longstride/core/index_array.hpp>
#include <longstride/triangular/tuning.hpp>

namespace longstride::detail::triangular {

/// Consecutive positions of one level whose rows take the same number of lanes, or a piece of one
/// long row. The last piece adds up the others.
struct alignas(16) Slice {
  enum class Kind : std::uint8_t { rows, piece, last_piece };

  Index first_position;
  /// Where teams may wait: a position that is solved shortly before the slice can be, or -1. Until
  /// then, polling for all of its unknowns is only traffic.
  Index gate;
  std::uint32_t piece;
  std::uint8_t row_count;
  std::uint8_t lanes_shift;
  Kind kind;
  /// For the analysis: its level, or where teams may wait, the last position that it needs.
  Index order;
};

/// Slices that need nothing from each other, except that a last piece needs the other pieces.
struct Wavefront {
  Span slices;
  bool has_pieces;
};

struct SliceSchedule {
  Index slice_count = 0;
  Buffer slices;
  IndexArray position_of_row;
  /// By position. Bit i says that a row needs row i of its bundle. Those are its last entries.
  std::uint8_t* inner_needs = nullptr;
  std::vector<Wavefront> wavefronts;  ///< Empty for a sync-free solve.

  /// One for each position, and then one for the sum of each piece.
  Index unknown_count = 0;
  /// Whether `int` counts the entries and the unknowns, with room to spare.
  bool is_narrow = false;
  Index cached_bytes = 0;
};

/// A row's place in its bundle. It needs the row before it, so that is its highest inner need.
LONGSTRIDE_INLINE int place_in_bundle(std::uint32_t inner_needs) {
  return arch::ceil_log2(Index{inner_needs} + 1);
}

inline constexpr Index counter_bytes = 128;

/// A block of this label has a ticket counter, and then the unknowns of one column: in two sets
/// where teams may wait.
inline constexpr const char* one_column_label = "longstride::triangular::one_column";

template <class Team>
Index one_column_bytes(const SliceSchedule& schedule, Index value_bytes) {
  return counter_bytes + (Team::may_wait ? 2 : 1) * schedule.unknown_count * value_bytes;
}

}  // namespace longstride::detail::triangular
