#pragma once

// The numeric phase of spilled rows. Their products meet in any order, so they are added as
// integers: one launch finds the largest term of each entry, and the next adds.

#include <longstride/spgemm/team/fixed_point_sum.hpp>
#include <longstride/spgemm/team/spilled_pieces.hpp>

namespace longstride::detail::spgemm {

/// The sums of one pass, with `parts` for each entry.
template <class Scalar>
struct SpilledSums {
  static constexpr int parts = is_complex<Scalar> ? 2 : 1;
  static constexpr Index entry_bytes = parts * (sizeof(FixedPointSum) + sizeof(Key));

  Span range;
  FixedPointSum* digits;  ///< These and the exponents start as zeros.
  Key* exponents;

  SpilledSums(Span sums, std::byte* memory)
      : range(sums),
        digits(reinterpret_cast<FixedPointSum*>(memory)),
        exponents(reinterpret_cast<Key*>(digits + parts * sums.size())) {}
};

template <class Scalar>
struct AddSpilledProducts {
  static constexpr int threads = Piece::threads;
  static constexpr int teams_per_processor = 6;
  static constexpr int parts = SpilledSums<Scalar>::parts;
  static constexpr int most_sums = 1024;

  struct Scratch {
    FixedPointSum sums[most_sums];
    BlockProducts block;
  };
  static constexpr int scratch_bytes = sizeof(Scratch);

  Inputs in;
  Entries c;
  const SpilledRow* rows;
  const Piece* pieces;
  SpilledSums<Scalar> sums;
  bool knows_exponents;

  template <class Team>
  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Piece piece = pieces[team.rank()];
    if (piece.products.size() == 0) return;
    const SpilledRow& row = rows[piece.spilled];
    const Index* offsets = in.arrays.wide_offsets();
    Span entries{offsets[row.row], offsets[row.row + 1]};
    const bool adds = row.sums.size() > 0;
    const Index first_sum = larger(row.sums.begin, sums.range.begin);
    if (adds) {
      entries.begin += first_sum - row.sums.begin;
      entries.end -= larger<Index>(row.sums.end - sums.range.end, 0);
    }
    if (entries.size() <= 0 || (knows_exponents && !adds)) return;
    const Index first_part = parts * (first_sum - sums.range.begin);
    const Index most_terms = row.a_entries.size();

    // Pieces of a short row would all meet in a few sums, so they first add in scratch memory, in
    // as many copies as fit.
    const int length = knows_exponents && parts * entries.size() <= most_sums
                           ? static_cast<int>(parts * entries.size())
                           : 0;
    const int copies = length > 0 ? smaller(most_sums / length, int{threads}) : 1;
    auto& scratch = *team.template scratch<Scratch>();
    for (int i = team.thread(); i < copies * length; i += threads) scratch.sums[i] = {};
    scratch.block.load(team, in, {piece.first_entry, row.a_entries.end});
    FixedPointSum* mine = scratch.sums + team.thread() % copies * length;

    const auto take = [&](Index part, double term) {
      Key* exponent = sums.exponents + (first_part + part);
      if (!knows_exponents) {
        const Key own = FixedPointScale::exponent_of(term);
        if (own > Kokkos::atomic_load(exponent)) Kokkos::atomic_max(exponent, own);
        return;
      }
      const FixedPointSum digits = FixedPointScale(*exponent, most_terms).digits_of(term);
      if (length == 0) return add_across_teams(first_part + part, digits);
      team.add(&mine[part].high, digits.high);
      team.add(&mine[part].low, digits.low);
    };
    const Span columns{c.columns[entries.begin], c.columns[entries.end - 1] + 1};
    scratch.block.for_each(team, piece, [&](Index a_entry, Index b_entry) {
      const Index column = b_entry >= 0 ? in.b.columns[b_entry] : -1;
      if (column < columns.begin || column >= columns.end) return;
      const Scalar term = in.a.value<Scalar>(a_entry) * in.b.value<Scalar>(b_entry);
      const Index entry = last_at_most(c.columns, entries.begin, entries.end, column);
      if (adds) {
        take(parts * (entry - entries.begin), to_parts(term).real);
        if (parts > 1) take(parts * (entry - entries.begin) + 1, to_parts(term).imaginary);
      } else {
        static_cast<Scalar*>(c.values)[entry] = Scalar{} + term;
      }
    });
    team.barrier();
    for (int i = team.thread(); i < length; i += threads) {
      FixedPointSum sum{};
      for (int copy = 0; copy < copies; ++copy) {
        sum.high += scratch.sums[copy * length + i].high;
        sum.low += scratch.sums[copy * length + i].low;
      }
      add_across_teams(first_part + i, sum);
    }
  }

  LONGSTRIDE_INLINE void add_across_teams(Index part, const FixedPointSum& term) const {
    if (term.high != 0) Kokkos::atomic_add(&sums.digits[part].high, term.high);
    if (term.low != 0) Kokkos::atomic_add(&sums.digits[part].low, term.low);
  }
};

template <class Scalar>
struct WriteSpilledSums {
  const SpilledRow* rows;
  Index row_count;
  const Index* offsets;
  SpilledSums<Scalar> sums;
  Scalar* values;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index sum = sums.range.begin + i;
    const SpilledRow& row = rows[last_where(
        Index{0}, row_count, [&](Index which) { return rows[which].sums.begin <= sum; })];
    const auto value_of = [&](Index part) {
      return FixedPointScale(sums.exponents[part], row.a_entries.size())
          .value_of(sums.digits[part]);
    };
    values[offsets[row.row] + (sum - row.sums.begin)] = from_parts<Scalar>(
        is_complex<Scalar> ? Parts{value_of(2 * i), value_of(2 * i + 1)} : Parts{value_of(i), 0});
  }
};

}  // namespace longstride::detail::spgemm
