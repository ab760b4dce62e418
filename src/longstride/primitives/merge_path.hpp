#pragma once

// Merge path (Odeh, Green and others, 2012): cuts a merge into equal tiles without running it.
// Everything before a cut precedes everything after it.

#include <longstride/primitives/search.hpp>

namespace longstride::detail {

/// Where a merge stands in each of its two lists.
struct MergePlaces {
  Index in_first;
  Index in_second;
};

/// The places in two ascending lists that add up to `diagonal`. Of equal items, the first list's
/// comes first.
template <class Items>
LONGSTRIDE_INLINE MergePlaces merge_path(const Items& first_items, Span first,
                                         const Items& second_items, Span second, Index diagonal) {
  const Index place = first_where_not(
      larger(first.begin, diagonal - second.end), smaller(first.end, diagonal - second.begin),
      [&](Index i) { return first_items[i] <= second_items[diagonal - i - 1]; });
  return {place, diagonal - place};
}

/// The row of `item`, in the sequence of each row's entries and then its end. It is `row_count`
/// after the last. This merge balances rows and entries at once (Merrill and Garland, 2016).
template <class EntriesBefore>
LONGSTRIDE_INLINE Index row_of_item(const EntriesBefore& entries_before, Index row_count,
                                    Index item) {
  return last_where(Index{0}, row_count + 1,
                    [&](Index row) { return entries_before(row) + row <= item; });
}

}  // namespace longstride::detail
