#pragma once

// How a group of lanes visits the products of one row of C.

#include <cstdint>

#include <longstride/base/scalar.hpp>
#include <longstride/core/geometry.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/spgemm/plan.hpp>

namespace longstride::detail {

/// Kernels for teams hold columns in 32 bits, and keep the last value to mean none.
using Key = std::uint32_t;
inline constexpr Key no_key = 0xffffffffU;

/// In place of a value, where only the pattern matters.
struct NoValue {
  LONGSTRIDE_INLINE NoValue operator*(NoValue) const { return {}; }
};

template <class Value>
LONGSTRIDE_INLINE Value value_of([[maybe_unused]] const Csr& matrix, [[maybe_unused]] Index entry) {
  if constexpr (std::is_same_v<Value, NoValue>) {
    return {};
  } else {
    return static_cast<const Value*>(matrix.values)[entry];
  }
}

/// Outside scratch memory, some devices' atomic addition flushes subnormal floats to zero. Beside a
/// term of 2^-100 or more that changes nothing, and smaller terms take a slower way.
template <class Team>
LONGSTRIDE_INLINE void add_keeping_subnormals(const Team& team, float* sum, float term) {
  if (!(Kokkos::fabs(term) < 0x1p-100F)) {
    team.add(sum, term);
  } else if (term != 0) {
    auto* word = reinterpret_cast<Key*>(sum);
    for (Key expected = 0, found = 0;; expected = found) {
      found = team.compare_and_swap(
          word, expected, detail::bit_cast<Key>(detail::bit_cast<float>(expected) + term));
      if (found == expected) return;
    }
  }
}

template <bool OutsideScratch, class Team, class Scalar>
LONGSTRIDE_INLINE void add_atomically(const Team& team, Scalar* sum, const Scalar& term) {
  if constexpr (is_complex<Scalar>) {
    add_atomically<OutsideScratch>(team, &sum->real(), term.real());
    add_atomically<OutsideScratch>(team, &sum->imag(), term.imag());
  } else if constexpr (OutsideScratch && std::is_same_v<Scalar, float>) {
    add_keeping_subnormals(team, sum, term);
  } else {
    team.add(sum, term);
  }
}

/// The rows of one bin.
struct BinnedRows {
  Csr a;
  Csr b;
  RowArrays arrays;
  const Index* rows;
  Index count;

  /// Calls visit(column, product) for the share of `lane` among 2^lanes_shift. The group splits to
  /// suit the average length of the rows of B. Batch loads of a lane are in flight together.
  template <class Value, int Batch, class Visit>
  LONGSTRIDE_INLINE void for_each_product(Index row, int lane, int lanes_shift,
                                          const Visit& visit) const {
    const Span mine{a.offsets[row], a.offsets[row + 1]};
    // About four entries of a row of B for each lane.
    const auto wanted = static_cast<Index>(static_cast<float>(arrays.multiplications[row]) /
                                           static_cast<float>(4 * mine.size()));
    const int widest = larger(smaller(lanes_shift, 5), lanes_shift - arch::ceil_log2(mine.size()));
    const int width_shift = smaller(arch::ceil_log2(wanted), widest);
    const int width = 1 << width_shift;
    const int step = 1 << (lanes_shift - width_shift);

    // Each row of B is found two rounds ahead, to hide the chain of loads that leads to it.
    Index entry = mine.begin + (lane >> width_shift);
    const auto column_at = [&](Index i) { return i < mine.end ? a.columns[i] : Index{-1}; };
    const auto row_of_b = [&](Index k) {
      return k >= 0 ? Span{b.offsets[k], b.offsets[k + 1]} : Span{};
    };
    Span next = row_of_b(column_at(entry));
    Index after_next = column_at(entry + step);
    LONGSTRIDE_NO_UNROLL
    for (; entry < mine.end; entry += step) {
      const Span theirs = next;
      const auto factor = value_of<Value>(a, entry);
      next = row_of_b(after_next);
      after_next = column_at(entry + Index{2} * step);
      LONGSTRIDE_NO_UNROLL
      for (Index j = theirs.begin + (lane & (width - 1)); j < theirs.end;
           j += Index{Batch} * width) {
        visit_batch<Value, Batch>({j, theirs.end}, width, factor, visit);
      }
    }
  }

  template <class Value, int Batch, class Visit>
  LONGSTRIDE_INLINE void visit_batch(Span entries, Index step, const Value& factor,
                                     const Visit& visit) const {
    Key columns[Batch];
    Value values[Batch]{};
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Batch; ++i) {
      const bool present = i == 0 || i * step < entries.size();
      columns[i] = present ? static_cast<Key>(b.columns[entries.begin + i * step]) : no_key;
      if (present) values[i] = value_of<Value>(b, entries.begin + i * step);
    }
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Batch; ++i) {
      if (i == 0 || columns[i] != no_key) visit(columns[i], factor * values[i]);
    }
  }
};

}  // namespace longstride::detail
