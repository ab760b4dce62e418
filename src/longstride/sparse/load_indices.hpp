#pragma once

#include <longstride/arch/bits.hpp>
#include <longstride/core/index_array.hpp>

namespace longstride::detail {

/// loaded[i] = from.unchecked(place(i)). With one branch for all, a GPU has them under way at once.
template <int N, class Place>
LONGSTRIDE_INLINE void load_indices(IndexArray from, Index (&loaded)[N], const Place& place) {
  if (from.wide) {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i) loaded[i] = static_cast<const Index*>(from.data)[place(i)];
  } else {
    const Index kept_bits = from.is_signed ? Index{-1} : Index{UINT32_MAX};
    LONGSTRIDE_UNROLL
    for (int i = 0; i < N; ++i)
      loaded[i] = static_cast<const std::int32_t*>(from.data)[place(i)] & kept_bits;
  }
}

}  // namespace longstride::detail
