#pragma once

// Rows that are too much for a team are spilled to the whole device: their products are cut into
// pieces of equal size, a team for each, which meet in the device's memory.

#include <longstride/primitives/search.hpp>
#include <longstride/primitives/team_scan.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/sparse/team/sort_tiles.hpp>
#include <longstride/spgemm/probing.hpp>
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

  /// Calls visit(entry of A, entry of B). All threads take the same number of turns, and one that
  /// has no product gets a negative entry of B.
  template <class Team, class Visit>
  LONGSTRIDE_INLINE void for_each(const Team& team, const Piece& piece, const Visit& visit) const {
    for (Index turn = piece.products.begin; turn < piece.products.end; turn += Piece::threads) {
      const Index product = turn + team.thread();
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
    rows[i] = {row, in.a.row(row), in.arrays.wide_offsets()[row], 0, 0, {}, 0, 0};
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

/// Counts each column of a row the first time it is met. Given C, it also lists it there.
struct FindSpilledColumns {
  static constexpr int threads = Piece::threads;
  static constexpr int teams_per_processor = 6;
  static constexpr int scratch_bytes = sizeof(BlockProducts);

  Inputs in;
  Entries c;
  SpilledRow* rows;
  const Piece* pieces;
  std::uint64_t* table;  ///< Starts as zeros.
  Index pass;
  Index passes;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Piece piece = pieces[team.rank()];
    if (piece.products.size() == 0) return;
    SpilledRow& row = rows[piece.spilled];
    auto& block = *team.template scratch<BlockProducts>();
    block.load(team, in, {piece.first_entry, row.a_entries.end});
    const Span words = row.words;
    const int slots_shift = row.slots_shift;
    const Index first_entry = in.arrays.wide_offsets()[row.row];
    block.for_each(team, piece, [&](Index, Index b_entry) {
      const Index column = b_entry >= 0 ? in.b.columns[b_entry] : 0;
      const bool is_new = b_entry >= 0 && (slots_shift == 0 ? mark(words, column)
                                                            : insert(words, slots_shift, column));
      const typename Team::Mask finders = team.ballot(is_new);
      if (finders == 0) return;
      Index place = 0;
      if (team.lane() == 0)
        place = Kokkos::atomic_fetch_add(&row.found, Index{count_lanes(finders)});
      if (c.columns.data == nullptr) return;
      place = team.shuffle(place, 0) + rank_among(team, finders);
      if (is_new) c.set_column(first_entry + place, column);
    });
  }

  /// Each pass takes a range of columns.
  [[nodiscard]] LONGSTRIDE_INLINE bool mark(Span words, Index column) const {
    const Index word = column / 64 - pass * words.size();
    if (word < 0 || word >= words.size()) return false;
    std::uint64_t* bits = table + (words.begin + word);
    const std::uint64_t bit = std::uint64_t{1} << column % 64;
    return (Kokkos::atomic_load(bits) & bit) == 0 &&
           (Kokkos::atomic_fetch_or(bits, bit) & bit) == 0;
  }

  /// Each pass takes a class of columns, drawn at random.
  [[nodiscard]] LONGSTRIDE_INLINE bool insert(Span words, int slots_shift, Index column) const {
    const auto key = static_cast<std::uint64_t>(column) + 1;
    if (passes > 1 &&
        static_cast<Index>(arch::multiply_high(mix_bits(key + in.seed), passes)) != pass) {
      return false;
    }
    const Probing<std::uint64_t> probing{slots_shift, in.seed};
    for (std::uint64_t slot = probing.first(key);; slot = probing.after(slot, key)) {
      std::uint64_t* word = table + words.begin + slot;
      std::uint64_t found = Kokkos::atomic_load(word);
      if (found == 0) found = Kokkos::atomic_compare_exchange(word, std::uint64_t{0}, key);
      if (found == 0 || found == key) return found == 0;
    }
  }
};

struct TakeSpilledCounts {
  const SpilledRow* rows;
  Index* lengths;

  KOKKOS_FUNCTION void operator()(Index i) const { lengths[rows[i].row] = rows[i].found; }
};

template <class Scalar>
struct ClearTiles {
  static constexpr int lanes = 256;

  const Index* offsets;
  const GroupTile* tiles;
  Scalar* values;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const GroupTile tile = tiles[i / lanes];
    const Index first = offsets[tile.group] + tile.first;
    const Index end = smaller(first + GroupTile::size, offsets[tile.group + 1]);
    for (Index entry = first + i % lanes; entry < end; entry += lanes) values[entry] = Scalar{};
  }
};

/// Adds each product to its entry of C, whose columns are sorted. Pieces of a short row would all
/// meet in a few entries, so they first sum in scratch memory, in as many copies as fit.
template <class Scalar>
struct AddSpilledProducts {
  static constexpr int threads = Piece::threads;
  static constexpr int teams_per_processor = 6;
  static constexpr int most_sums = 1024;

  struct Scratch {
    Scalar sums[most_sums];
    BlockProducts block;
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  Inputs in;
  Entries c;
  const SpilledRow* rows;
  const Piece* pieces;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Piece piece = pieces[team.rank()];
    if (piece.products.size() == 0) return;
    const SpilledRow& row = rows[piece.spilled];
    const Span entries{in.arrays.wide_offsets()[row.row], in.arrays.wide_offsets()[row.row + 1]};
    const int length = entries.size() <= most_sums ? static_cast<int>(entries.size()) : 0;
    const int copies = length > 0 ? smaller(most_sums / length, int{threads}) : 1;
    auto& scratch = *team.template scratch<Scratch>();
    for (int i = team.thread(); i < copies * length; i += threads) scratch.sums[i] = Scalar{};
    scratch.block.load(team, in, {piece.first_entry, row.a_entries.end});

    auto* values = static_cast<Scalar*>(c.values);
    Scalar* mine = scratch.sums + team.thread() % copies * length;
    scratch.block.for_each(team, piece, [&](Index a_entry, Index b_entry) {
      if (b_entry < 0) return;
      const Scalar term = in.a.value<Scalar>(a_entry) * in.b.value<Scalar>(b_entry);
      const Index entry =
          last_at_most(c.columns, entries.begin, entries.end, in.b.columns[b_entry]);
      if (length > 0) {
        add_atomically<false>(team, mine + (entry - entries.begin), term);
      } else {
        add_across_teams(values + entry, term);
      }
    });
    team.barrier();
    for (int i = team.thread(); i < length; i += threads) {
      Scalar sum{};
      for (int copy = 0; copy < copies; ++copy) sum += scratch.sums[copy * length + i];
      add_across_teams(values + (entries.begin + i), sum);
    }
  }

  /// A team's own atomics need not reach other teams. As in add_keeping_subnormals, a tiny float
  /// must not be flushed.
  template <class Number>
  LONGSTRIDE_INLINE static void add_across_teams(Number* sum, const Number& term) {
    if constexpr (is_complex<Number>) {
      add_across_teams(&sum->real(), term.real());
      add_across_teams(&sum->imag(), term.imag());
    } else if (term != 0) {
      if constexpr (std::is_same_v<Number, float>) {
        if (Kokkos::fabs(term) < least_unflushed_term) {
          return add_by_swapping(sum, term, [](Key* word, Key expected, Key desired) {
            return Kokkos::atomic_compare_exchange(word, expected, desired);
          });
        }
      }
      Kokkos::atomic_add(sum, term);
    }
  }
};

}  // namespace longstride::detail::spgemm
