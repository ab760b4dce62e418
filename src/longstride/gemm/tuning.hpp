#pragma once

// The thresholds of GEMM that were set by hand. scripts/calibrate fits the costs in
// team/costs_*.hpp.

#include <longstride/base/index.hpp>

namespace longstride::detail::gemm::tuning {

/// The sums in float that wait to be rounded to a half type.
inline constexpr Index most_unrounded_sums = Index{1} << 24;

// Teams.

/// A kernel is not tried on fewer rows than this if there are more columns: the transpose then does
/// at least as well.
inline constexpr Index fewest_direct_rows = 8;
inline constexpr Index fewest_rows = 64;
/// MMA instructions take this many columns at once.
inline constexpr Index column_granule = 8;
/// A processor needs no more teams than this many waves to even out their ends.
inline constexpr Index most_waves = 8;
/// The parts of a tile that one team may have to add up.
inline constexpr Index most_tail_parts = 32;
/// No tail is tried for fewer k-tiles, or after more waves.
inline constexpr Index fewest_tail_steps = 4;
inline constexpr Index most_waves_before_tail = 16;
/// The threads that the matrix-vector kernel may put side by side.
inline constexpr Index matrix_vector_lines[] = {4, 32, 128};
/// The least that memory moves, and a line of the cache.
inline constexpr Index sector_bytes = 32;
inline constexpr double line_bytes = 128;
/// How many times its bytes a store moves that fills only parts of sectors.
inline constexpr double partial_sector_traffic = 3;

/// The height of a band of tiles that teams take together.
inline constexpr Index band_tiles = 8;
/// From this size on, a tile gets a streaming loop for each kind of copy.
inline constexpr int large_tile_elements = 8192;
/// The scratch memory that a pass of the epilogue may take.
inline constexpr int epilogue_bytes = 32768;
/// The rounds of rows that a team of the tall kernel may take.
inline constexpr Index most_tall_rounds = 64;
/// Its teams go down C first, unless A has more rows than this, which would not stay in the cache.
inline constexpr Index tall_rows_in_cache = Index{1} << 15;
/// The matrices of an interleaved batch that the direct kernel puts side by side.
inline constexpr Index direct_neighbours = 32;

/// What a multiply-add of half types, and one in double without MMA, count in a load.
inline constexpr double half_multiply_add_units = 0.25;
inline constexpr double simt_double_units = 2;
/// And one in the streaming loop for full large tiles, which tests nothing.
inline constexpr double full_tile_units = 0.85;
/// Over this much of k, teams that share panels drift half out of each other's reach in the cache.
inline constexpr double drifting_k = 4096;
/// A further launch, and a kilobyte of a processor's share of the memory that it moves.
inline constexpr double launch_nanoseconds = 1500;
inline constexpr double kilobyte_nanoseconds = 40;
/// The host needs this long to queue the second launch of split-K, however short the first is.
inline constexpr double host_launch_nanoseconds = 5000;

// Host threads.

/// What a block may take of each cache.
inline constexpr Index first_level_bytes = Index{16} << 10;
inline constexpr Index second_level_bytes = Index{384} << 10;
inline constexpr Index third_level_bytes = Index{2} << 20;
/// Real columns of B up to which A is read where it lies, and how many of its columns at once.
inline constexpr Index widest_unpacked = 32;
inline constexpr Index streams = 16;
/// Columns up to this length that need widening, and leave no gaps, are widened as one.
inline constexpr Index longest_joined_column = 32;
/// A line of k in a block of outer products, for each part of an element, and in dot products.
inline constexpr Index kc_bytes = 2048;
inline constexpr Index dot_bytes = 8192;

/// Of B and C, that a few rows go across before the next rows start.
inline constexpr Index nearby_bytes = Index{16} << 10;

/// Splits of k begin at multiples of this.
inline constexpr Index k_granule = 64;
inline constexpr double cycles_worth_a_thread = 16000;

/// What the loops over blocks spend on a product before its first tile.
inline constexpr double block_start_cycles = 200;

/// Threads split k if C has at most so many elements, and each thread gets at least so many steps.
inline constexpr Index most_split_elements = Index{256} * 256;
inline constexpr Index least_split_k = 512;

}  // namespace longstride::detail::gemm::tuning
