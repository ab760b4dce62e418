#pragma once

// Rows that are too much for a team are spilled to the whole device: their products are cut into
// pieces of equal size, a team for each, which meet in the device's memory.

#include <longstride/primitives/search.hpp>
#include <longstride/primitives/team_scan.hpp>
#include <longstride/spgemm/team/row_products.hpp>

namespace longstride::detail::spgemm {

struct SpilledRow {
  Index row;
  Span a_entries;
  Index products;
  Index first_block;
  Index next_piece;
  /// Its set of columns in the table: a bitmap, or 2^slots_shift hashed slots.
  Span words;
  int slots_shift;  ///< 0 for a bitmap.
  Index found;      ///< Columns.
  Span sums;        ///< One for each entry, or none if no two products share a column.
};

/// Some of the products of a block: of up to `threads` entries of one row of A.
struct Piece {
  static constexpr int threads = 256;

  Index spilled;
  Index first_entry;
  Span products;
};

/// Numbers the products of a block, so that each thread can find any of them.
struct BlockProducts {
  Index firsts[Piece::threads];  ///< The first product of each entry of A.
  Index shifts[Piece::threads];  ///< From a product to its entry of B.
  WarpTotals<Index, Piece::threads> warp_totals;

  /// Returns the number of products.
  template <class Team>
  LONGSTRIDE_INLINE Index load(const Team& team, const Inputs& in, Span a_entries) {
    const Index entry = a_entries.begin + team.thread();
    const Span theirs = entry < a_entries.end ? in.b.row(in.a.columns[entry]) : Span{};
    const auto scan = scan_over_team<Piece::threads>(team, theirs.size(), warp_totals);
    firsts[team.thread()] = scan.before;
    shifts[team.thread()] = theirs.begin - scan.before;
    team.barrier();
    return scan.total;
  }

  /// Calls visit(entry of A, entry of B). All threads take the same number of rounds, and one that
  /// has no product gets a negative entry of B.
  template <class Team, class Visit>
  LONGSTRIDE_INLINE void for_each(const Team& team, const Piece& piece, const Visit& visit) const {
    for (Index first = piece.products.begin; first < piece.products.end; first += Piece::threads) {
      const Index product = first + team.thread();
      const int i = last_at_most(firsts, 0, int{Piece::threads}, product);
      visit(piece.first_entry + i, product < piece.products.end ? product + shifts[i] : -1);
    }
  }
};

struct DescribeSpilledRows {
  Inputs in;
  SpilledRow* rows;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index row = in.arrays.binned[i];
    rows[i] = {row, in.a.row(row), in.arrays.wide_offsets()[row], 0, 0, {}, 0, 0, {}};
  }
};

/// A team for each block.
struct ListPieces {
  static constexpr int threads = Piece::threads;
  static constexpr int teams_per_processor = 8;

  struct Scratch {
    BlockProducts block;
    Index first_piece;
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  struct FirstBlocks {
    const SpilledRow* rows;
    LONGSTRIDE_INLINE Index operator[](Index i) const { return rows[i].first_block; }
  };

  Inputs in;
  SpilledRow* rows;
  Index row_count;
  Piece* pieces;
  Index piece_size;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto& scratch = *team.template scratch<Scratch>();
    const Index spilled = last_at_most(FirstBlocks{rows}, Index{0}, row_count, team.rank());
    SpilledRow& row = rows[spilled];
    const Index first_entry = row.a_entries.begin + (team.rank() - row.first_block) * threads;
    const Index products = scratch.block.load(team, in, {first_entry, row.a_entries.end});
    const Index count = ceil_div(products, piece_size);
    if (count == 0) return;
    if (team.thread() == 0) scratch.first_piece = Kokkos::atomic_fetch_add(&row.next_piece, count);
    team.barrier();
    for (Index i = team.thread(); i < count; i += threads) {
      pieces[scratch.first_piece + i] = {spilled, first_entry, tile(products, piece_size, i)};
    }
  }
};

}  // namespace longstride::detail::spgemm
