#pragma once

// The symbolic phase of spilled rows.

#include <longstride/primitives/warp.hpp>
#include <longstride/spgemm/probing.hpp>
#include <longstride/spgemm/team/spilled_pieces.hpp>

namespace longstride::detail::spgemm {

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

}  // namespace longstride::detail::spgemm
