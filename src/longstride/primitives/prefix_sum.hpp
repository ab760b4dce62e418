#pragma once

// Prefix sums over a whole array, by Kokkos' scan with 64-bit indices.

#include <longstride/arch/bits.hpp>
#include <longstride/core/ranges.hpp>

namespace longstride::detail {

/// Counts has a value_type with +=, load(place) and store(place, sum). Each place is loaded before
/// it is stored, so the sums may replace the counts. A thread takes Batch places, since Kokkos'
/// scan costs more for each item than for its memory.
template <class Counts, int Batch>
struct ExclusiveSum {
  using value_type = typename Counts::value_type;

  Counts counts;
  Index size;

  KOKKOS_FUNCTION void operator()(Index item, value_type& sum, bool is_final) const {
    const Index first = item * Batch;
    value_type own[Batch]{};
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Batch; ++i) {
      if (i == 0 || i < size - first) own[i] = counts.load(first + i);
    }
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Batch; ++i) {
      if (is_final && (i == 0 || i < size - first)) counts.store(first + i, sum);
      sum += own[i];
    }
  }
};

/// Stores for each of `size` places the sum of the counts before it. Waits only if it is given a
/// `total`.
template <int Batch = 1, class Exec, class Counts, class... Total>
void exclusive_sum(const char* label, const Exec& exec, Index size, const Counts& counts,
                   Total&... total) {
  scan_range(label, exec, ceil_div(size, Batch), ExclusiveSum<Counts, Batch>{counts, size},
             total...);
}

struct CountsInPlace {
  using value_type = Index;

  Index* counts;

  [[nodiscard]] LONGSTRIDE_INLINE Index load(Index place) const { return counts[place]; }
  LONGSTRIDE_INLINE void store(Index place, Index sum) const { counts[place] = sum; }
};

/// Replaces each count by the sum of those before it. Returns the total, for which it waits.
template <class Exec>
Index counts_to_offsets(const char* label, const Exec& exec, Index* counts, Index size) {
  Index total = 0;
  exclusive_sum(label, exec, size, CountsInPlace{counts}, total);
  return total;
}

}  // namespace longstride::detail
