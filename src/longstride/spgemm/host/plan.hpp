#pragma once

// What the symbolic phase of host threads leaves for the numeric one.

#include <cstdint>
#include <vector>

#include <longstride/core/geometry.hpp>
#include <longstride/core/index_array.hpp>
#include <longstride/core/pool.hpp>
#include <longstride/spgemm/learned_hash.hpp>

namespace longstride::detail::spgemm {

/// What a thread takes at a time: some whole rows of C, or a range of the columns of one long row.
struct ProductTask {
  Span rows;
  Span columns;  ///< Empty for whole rows.
  Span entries;  ///< Of C.
  Index products = 0;
  Index first_block = 0;  ///< Of a long row; see HostProductPlan::block_columns.
  Index list = -1;        ///< If the piece has one; see HostProductPlan::entry_lists.
  Span reached{};         ///< From the least column of a piece to beyond its greatest.
  /// Of its columns of C, once they have been written.
  LearnedHash hash{};

  [[nodiscard]] bool is_piece() const { return columns.size() > 0; }
};

/// A dense accumulator and a hash table for each thread.
struct Accumulators {
  Index dense_columns = 0;
  Index hashed_entries = 0;
  Index bytes_each = 0;
  const char* label = nullptr;
};

struct HostProductPlan {
  Index workers = 0;
  std::vector<ProductTask> tasks;  ///< In the order of C.
  bool prefetches = false;

  /// Twice the length of each row of C, plus 1 if its columns are those of the row before, shifted.
  IndexArray shapes;
  Lease shape_memory;
  Accumulators for_rows;
  Accumulators for_pieces;
  /// The columns that each block of a long row's entries of A reaches, so that a piece can skip it.
  std::vector<Span> block_columns;
  /// Where most blocks reach most pieces, each piece lists its entries of A, from the row's first.
  std::vector<std::vector<std::uint32_t>> entry_lists;
};

}  // namespace longstride::detail::spgemm
