#pragma once

// Making, copying and comparing arrays of offsets.

#include <Kokkos_Core.hpp>

#include <longstride/core/index_array.hpp>
#include <longstride/core/ranges.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail {

struct ExclusiveSum {
  Index* counts;

  KOKKOS_FUNCTION void operator()(Index i, Index& sum, bool is_final) const {
    const Index count = counts[i];
    if (is_final) counts[i] = sum;
    sum += count;
  }
};

/// Replaces each count by the sum of those before it. Returns the total, for which it waits.
template <class Exec>
Index counts_to_offsets(const char* label, const Exec& exec, Index* counts, Index size) {
  Index total = 0;
  scan_range(label, exec, size, ExclusiveSum{counts}, total);
  return total;
}

struct CopyIndices {
  IndexArray to;
  IndexArray from;

  KOKKOS_FUNCTION void operator()(Index i) const { to.set(i, from[i]); }
};

struct CountDifferences {
  IndexArray a;
  IndexArray b;

  KOKKOS_FUNCTION void operator()(Index i, Index& differences) const {
    differences += a.unchecked(i) != b.unchecked(i) ? 1 : 0;
  }
};

template <class Exec>
bool same_indices(const char* label, const Exec& exec, IndexArray a, IndexArray b, Index count) {
  Index differences = 0;
  reduce_indices(label, exec, count, CountDifferences{a, b}, differences);
  return differences == 0;
}

}  // namespace longstride::detail
