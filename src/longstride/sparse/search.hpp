#pragma once

#include <longstride/core/geometry.hpp>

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

/// Which of `rows` holds `entry`.
template <class Offsets>
LONGSTRIDE_INLINE Index row_of_entry(const Offsets& offsets, Span rows, Index entry) {
  return last_at_most(offsets, rows.begin, rows.end, entry);
}

}  // namespace longstride::detail
