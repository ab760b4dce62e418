#pragma once

#include <longstride/core/geometry.hpp>
#include <longstride/sparse/index_buffer.hpp>

namespace longstride::detail {

/// Entries of a matrix, regrouped. Each has a key, and its place in the matrix as its source.
struct GroupArrays {
  IndexArray offsets;
  IndexArray keys;
  IndexArray sources;

  [[nodiscard]] LONGSTRIDE_INLINE Span group(Index which) const {
    return {offsets[which], offsets[which + 1]};
  }
};

struct Groups {
  Index group_count = 0;
  Index entry_count = 0;
  IndexBuffer offsets;
  IndexBuffer keys;
  IndexBuffer sources;

  [[nodiscard]] GroupArrays arrays() const { return {offsets.array, keys.array, sources.array}; }
};

/// Sorts each group by key and then by source, which makes the order the same on every run.
template <class Exec>
void sort_groups(const Exec& exec, const Groups& groups);

}  // namespace longstride::detail
