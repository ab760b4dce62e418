#pragma once

// What the symbolic phase of the teams leaves for the numeric one.

#include <cstdint>
#include <vector>

#include <longstride/core/geometry.hpp>
#include <longstride/core/index_array.hpp>
#include <longstride/core/pool.hpp>
#include <longstride/spgemm/tuning.hpp>

namespace longstride::detail::spgemm {

/// Bin b holds rows for 2^b lanes with a hash table. Longer rows get a team each, and the longest
/// the whole device. Rows that one thread merges are in no bin.
inline constexpr int window_bin = tuning::most_lanes_shift + 1;
inline constexpr int spilled_bin = window_bin + 1;
inline constexpr int bin_count = spilled_bin + 1;

/// Counters of one division of the rows into bins.
struct Tally {
  Index rows[bin_count];
  Index listed[bin_count];
  Index products;
  Index entries;
  Index binned_entries;  ///< Those that are in a bin.
  Index tiles;           ///< Of the rows in the window bin.
  Index listed_tiles;
  Index repeated_entries;  ///< Of B, in rows that repeat the one before.
  std::uint32_t arrivals;  ///< The teams that have added their rows.
};

/// The words that a plan keeps for each row of C.
struct RowArrays {
  static constexpr std::uint32_t merged = 0;
  static constexpr std::uint32_t spilled = 0xffffffffU;

  /// Of C. Until a row is counted this holds its products, and then its length until all are.
  /// It has 64 bits unless all rows are merged.
  IndexArray offsets;
  std::uint32_t* work = nullptr;  ///< Or one of the two marks. Null if all rows are merged.
  IndexArray binned;
  /// Whether a row has the columns of the one before. Null where that was not looked for.
  bool* a_repeats = nullptr;
  bool* b_repeats = nullptr;

  [[nodiscard]] LONGSTRIDE_INLINE bool repeats(Index row) const {
    return a_repeats != nullptr && a_repeats[row];
  }

  [[nodiscard]] LONGSTRIDE_INLINE std::uint32_t work_of(Index row) const {
    return work != nullptr ? work[row] : merged;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index* wide_offsets() const {
    return static_cast<Index*>(offsets.data);
  }
};

/// Spilled rows whose sets of columns fit into the table together. A row that does not fit is
/// alone, and takes several passes.
struct SpilledBatch {
  Span pieces;
  Index table_words;
  Index passes;
};

/// Some of the sums of the spilled rows, and the pieces that add to them.
struct SpilledPass {
  Span sums;
  Span pieces;
};

struct SpilledPlan {
  Index row_count = 0;
  Index tile_count = 0;
  Index longest = 0;
  Index table_words = 0;
  std::vector<SpilledBatch> batches;
  std::vector<SpilledPass> passes;
  Lease rows;
  Lease pieces;
  Lease tiles;
};

struct TeamProductPlan {
  Lease memory;
  RowArrays arrays{};
  Tally bins{};
  Lease tiles;                 ///< Of the rows in the window bin.
  bool joins_repeats = false;  ///< See DeepAddend.
  SpilledPlan spilled;
};

}  // namespace longstride::detail::spgemm
