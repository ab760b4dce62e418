#pragma once

// The thresholds and costs by which a change of layout is cut into tiles.

#include <longstride/base/index.hpp>

namespace longstride::detail::copy::tuning {

// Teams.

inline constexpr Index sector_bytes = 32;
inline constexpr int bank_bytes = 4;
inline constexpr int bank_row_bytes = 128;

// Costs, as the bytes that could be moved instead.
inline constexpr double tile_start_bytes = 5000;
/// A place in a strip that lies beyond its line.
inline constexpr double idle_slot_bytes = 1;
inline constexpr double aligned_run_bytes = 16;
inline constexpr double ragged_run_bytes = 48;
/// A line of the output whose ends are stored an element at a time.
inline constexpr double split_word_line_bytes = 96;

/// Fewer steps for each processor do not pay for a plan.
inline constexpr Index least_tiled_steps = 256;

/// Smaller sheets leave threads idle, and shorter columns have too many ends inside a sector.
inline constexpr Index least_sheet_bytes = 32768;
inline constexpr Index least_sheet_rows = 256;
/// For each byte of an element, since boxes do better with wider ones.
inline constexpr Index least_sheet_columns = 28;
inline constexpr Index sheet_band = 8;

// Host threads.

/// A tile fits the first-level cache. Its sides are in cells, and its lines and padding in bytes.
inline constexpr Index tile_bytes = 32768;
inline constexpr Index line_bytes_wanted = 512;
inline constexpr Index widest_side = 256;
inline constexpr Index line_padding = 16;
/// Longer runs are fast in any order.
inline constexpr Index longest_cell = 1024;
/// Fewer cells do not pay for the tables of a tile.
inline constexpr Index fewest_cells = 256;

}  // namespace longstride::detail::copy::tuning
