#pragma once

#include <cstdint>

#include <longstride/arch/bits.hpp>
#include <longstride/core/index_array.hpp>
#include <longstride/triangular/tuning.hpp>

namespace longstride::detail::triangular {

/// What the analysis finds out about each step, before the rows are sorted.
struct StepShapes {
  /// The kind of a row that is cut into pieces. That of any other is the logarithm of its lanes.
  static constexpr int in_pieces = 7;

  IndexArray levels;
  IndexArray term_counts;
  std::uint8_t* kinds;
  std::uint8_t* inner_needs;
  Index longest_whole;
  int warp_shift;

  [[nodiscard]] LONGSTRIDE_INLINE int kind_for(Index terms) const {
    if (terms > longest_whole) return in_pieces;
    return smaller(int{warp_shift}, arch::ceil_log2(ceil_div(terms, entries_per_lane)));
  }

  [[nodiscard]] LONGSTRIDE_INLINE int sync_free_kind_for(Index terms) const {
    const int kind = kind_for(terms);
    if (kind == in_pieces || kind <= usual_lanes_shift) return kind;
    return smaller(kind, larger(int{usual_lanes_shift},
                                arch::ceil_log2(ceil_div(terms, entries_per_busy_lane))));
  }

  LONGSTRIDE_INLINE void set(Index step, Index terms, int kind, std::uint32_t inner) const {
    term_counts.set(step, terms);
    kinds[step] = static_cast<std::uint8_t>(kind);
    inner_needs[step] = static_cast<std::uint8_t>(inner);
  }
};

}  // namespace longstride::detail::triangular
