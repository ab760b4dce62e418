#pragma once

// The constants by which SpGEMM chooses how to make a row. A row's work is its products, or its
// entries of A if those are more.

#include <longstride/base/index.hpp>

namespace longstride::detail::spgemm::tuning {

// Teams.

/// One thread merges this many sorted rows of B in its registers, up to this many products.
/// If A has only short rows, a kernel with fewer registers keeps more threads on a processor.
inline constexpr int merged_ways = 8;
inline constexpr int few_merged_ways = 4;
inline constexpr Index most_merged_products = 96;

/// With fewer rows a processor the device is idle, and one thread's chain of loads is the slowest
/// way. Merging then pays only where it serves all rows, and saves a wait.
inline constexpr Index fewest_merged_rows = 256;

/// Nothing is merged if B is this large, rows are this long on average, and most of the sampled
/// rows of A go to other parts of B than their neighbours.
inline constexpr Index cached_entries = Index{1} << 21;
inline constexpr Index least_scattered_length = 4;
inline constexpr Index scatter_samples = 256;
inline constexpr Index near_rows = 128;

/// Up to this length, one thread adds up the work of a row of A.
inline constexpr Index longest_walked_row = 32;

/// Groups of 2^2 to 2^8 lanes share a hash table.
inline constexpr int fewest_lanes_shift = 2;
inline constexpr int most_lanes_shift = 8;
inline constexpr Index counted_work_per_lane = 12;
/// A lane multiplies 2^5 to 2^12 products: few if the product could not fill the device otherwise.
inline constexpr int least_work_shift = 5;
inline constexpr int most_work_shift = 12;
inline constexpr Index lanes_per_resident_thread = 4;

/// Rows that repeat the one before are looked for where rows are this long on average. Those of B
/// are multiplied together if they have this part of its entries.
inline constexpr Index least_repeated_length = 8;
inline constexpr Index least_repeated_entries = Index{1} << 16;
inline constexpr Index repeated_parts = 4;
inline constexpr Index longest_repeated_row = 4096;
inline constexpr Index most_like_rows = 120;

/// Longer rows are multiplied in tiles.
inline constexpr int tile_entries = 2048;
inline constexpr Index most_unsorted_tiles = 8;
inline constexpr Index most_searches_per_product = 4;

/// A row leaves its team for the whole device if it has more than this part of a processor's work,
/// and is worth the launches; or if it needs too many passes.
inline constexpr Index team_shares = 2;
inline constexpr Index least_spilled_work = Index{1} << 16;
inline constexpr Index least_spilled_entries = Index{1} << 13;
inline constexpr int most_window_passes = 16;
inline constexpr Index least_piece_products = 2048;
inline constexpr Index most_pieces = Index{1} << 20;
inline constexpr Index most_table_words = Index{1} << 24;
/// A pass has room for this many sums, or for that part of all.
inline constexpr Index sums_of_a_pass = Index{1} << 21;
inline constexpr Index most_sum_passes = 32;

/// A map is quicker than the rows up to so many products an entry of C in the mean, or so many in
/// all. Rows of B that are multiplied together halve the first.
inline constexpr Index most_mapped_terms = 20;
inline constexpr Index always_mapped_products = Index{1} << 22;
/// One thread adds all terms of an entry. It may have this many, and that part of all.
inline constexpr Index harmless_terms = 2048;
inline constexpr Index mapped_parts = 1024;

// Host threads.

/// With more products an entry, a map mispredicts where each sum ends.
inline constexpr double most_mapped_host_terms = 2.5;

/// All threads' accumulators together, for ordinary rows and for pieces of long ones.
inline constexpr Index host_row_bytes = Index{80} << 20;
inline constexpr Index host_piece_bytes = Index{96} << 20;
/// Up to this many products of long rows, pieces may have lists of their entries of A.
inline constexpr Index most_listed_products = Index{6} << 20;
/// A dense accumulator of more columns would leave the cache.
inline constexpr Index widest_dense_row = Index{1} << 19;
inline constexpr Index most_hashed_entries = Index{1} << 15;

/// Measuring a row shows whether it is the one before, shifted, but costs as much as its products
/// if the rows of B are short. Where that has not been so, only a few rows in so many are tried.
inline constexpr Index longest_unmeasured_row = 32;
inline constexpr Index rows_of_a_trial = 8;
inline constexpr Index rows_between_trials = 128;

inline constexpr Index least_thread_work = Index{1} << 13;
inline constexpr Index tasks_per_thread = 32;
/// A row with more than this part of a thread's work is shared, if it is worth that.
inline constexpr Index thread_shares = 4;
inline constexpr Index least_shared_work = Index{1} << 15;

/// Larger operands are merged in memory of their own. The pool would hold what their sort has used
/// while C is made, and allocating takes little of that sort's time.
inline constexpr Index most_borrowed_entries = Index{1} << 21;

}  // namespace longstride::detail::spgemm::tuning
