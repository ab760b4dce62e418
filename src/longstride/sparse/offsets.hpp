#pragma once

// Copying and comparing arrays of indices.

#include <Kokkos_Core.hpp>

#include <longstride/core/index_array.hpp>
#include <longstride/core/ranges.hpp>
#include <longstride/loops.hpp>
#include <longstride/sparse/csr.hpp>

namespace longstride::detail {

struct CopyIndices {
  IndexArray to;
  IndexArray from;

  KOKKOS_FUNCTION void operator()(Index i) const { to.set(i, from[i]); }
};

/// Copies the offsets and columns of `from`, which has no spare room.
template <class Exec>
void copy_pattern(const char* label, const Exec& exec, const Csr& to, const Csr& from) {
  for_each_index(label, exec, from.offset_count, CopyIndices{to.offsets, from.offsets});
  for_each_index(label, exec, from.capacity, CopyIndices{to.columns, from.columns});
}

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
