#pragma once

// The numeric phase of spilled rows.

#include <longstride/sparse/team/sort_tiles.hpp>
#include <longstride/spgemm/team/spilled_pieces.hpp>

namespace longstride::detail::spgemm {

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
