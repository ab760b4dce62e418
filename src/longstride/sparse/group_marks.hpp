#pragma once

// Merging sorted groups, with a bit for each entry that says whether it begins a merged one.

#include <Kokkos_Core.hpp>

#include <longstride/arch/bits.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/sparse/groups.hpp>

namespace longstride::detail {

/// The place after the last entry is marked too, and the one after that has a rank.
struct Marks {
  std::uint32_t* words = nullptr;
  Index* before = nullptr;  ///< How many marks the earlier words have.
  Index entry_count = 0;

  [[nodiscard]] LONGSTRIDE_INLINE Index word_count() const { return entry_count / 32 + 2; }
  [[nodiscard]] LONGSTRIDE_INLINE static std::uint32_t bit(Index i) { return 1U << (i & 31); }
  [[nodiscard]] LONGSTRIDE_INLINE bool has(Index i) const { return (words[i >> 5] & bit(i)) != 0; }

  /// How many marks lie before `i`.
  [[nodiscard]] LONGSTRIDE_INLINE Index rank(Index i) const {
    return before[i >> 5] + arch::count_ones(words[i >> 5] & (bit(i) - 1));
  }

  /// The place of the mark with this rank, which is the first of its word.
  [[nodiscard]] LONGSTRIDE_INLINE Index place_of_leading(Index mark) const {
    const Index word = last_at_most(before, Index{0}, word_count(), mark);
    return 32 * word + arch::lowest_one(words[word]);
  }
};

/// Each value is the sum of the terms from its mark to the next, in their order.
template <class Terms>
struct MarkedSums {
  Terms terms;
  Marks marks;
  void* values;
};

struct MarkedRepeats {
  Lease storage;
  Marks marks;
  Index merged_count = 0;
};

/// Also makes the offsets those of the merged entries. Waits for `exec`.
template <class Exec>
MarkedRepeats mark_repeats(Lifetime lifetime, const char* label, const Exec& exec,
                           const Groups& groups);

/// Writes the key of each merged entry and, unless that is null, where its sources begin.
template <class Exec>
void keep_marked(const char* label, const Exec& exec, const Marks& marks, IndexArray all_keys,
                 IndexArray keys, IndexArray first_sources = {});

}  // namespace longstride::detail
