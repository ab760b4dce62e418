#pragma once

#include <longstride/core/geometry.hpp>
#include <longstride/core/index_array.hpp>

namespace longstride::detail {

/// The last place in [begin, end) whose item is at most `wanted`, or `begin` if there is none. The
/// items ascend. The steps depend only on the length, so there is no branch to mispredict.
template <class Items, class Place, class Item>
LONGSTRIDE_INLINE Place last_at_most(const Items& items, Place begin, Place end, Item wanted) {
  for (Place size = end - begin; size > 1; size -= size / 2) {
    begin += items[begin + size / 2] <= wanted ? size / 2 : 0;
  }
  return begin;
}

/// The same in an IndexArray that can hold `wanted`. Its steps have 32 bits where they can, which
/// halves their cost on a device.
LONGSTRIDE_INLINE Index last_index_at_most(IndexArray items, Span places, Index wanted) {
  if (places.size() > Index{UINT32_MAX}) {
    return last_at_most(items, places.begin, places.end, wanted);
  }
  const auto size = static_cast<std::uint32_t>(places.size());
  return places.begin +
         (items.wide
              ? last_at_most(static_cast<const Index*>(items.data) + places.begin, 0U, size, wanted)
              : last_at_most(static_cast<const std::uint32_t*>(items.data) + places.begin, 0U, size,
                             static_cast<std::uint32_t>(wanted)));
}

/// Which of `rows` holds `entry`.
LONGSTRIDE_INLINE Index row_of_entry(IndexArray offsets, Span rows, Index entry) {
  return last_index_at_most(offsets, rows, entry);
}

}  // namespace longstride::detail
