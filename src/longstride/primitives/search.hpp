#pragma once

// Searches. Items ascend, and a predicate holds up to some place and not after it. No search looks
// outside its range, or forms a value beyond its end.

#include <longstride/core/geometry.hpp>

namespace longstride::detail {

/// The first place in [begin, end) that is not is_before(place), or else `end`.
template <class Place, class Predicate>
LONGSTRIDE_INLINE Place first_where_not(Place begin, Place end, const Predicate& is_before) {
  while (begin < end) {
    const Place middle = begin + ((end - begin) >> 1);
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

/// The last place in (begin, end) that is_before(place), or else `begin`. The steps depend only on
/// the length, so there is no branch to mispredict.
template <class Place, class Predicate>
LONGSTRIDE_INLINE Place last_where(Place begin, Place end, const Predicate& is_before) {
  for (Place size = end - begin; size > 1; size -= size / 2) {
    begin += is_before(begin + size / 2) ? size / 2 : 0;
  }
  return begin;
}

/// The last place in [begin, end) whose item is at most `wanted`, or `begin` if there is none.
template <class Items, class Place, class Item>
LONGSTRIDE_INLINE Place last_at_most(const Items& items, Place begin, Place end, Item wanted) {
  return last_where(begin, end, [&](Place place) { return items[place] <= wanted; });
}

/// Which of `rows` holds `entry`.
template <class Offsets>
LONGSTRIDE_INLINE Index row_of_entry(const Offsets& offsets, Span rows, Index entry) {
  return last_at_most(offsets, rows.begin, rows.end, entry);
}

/// The first place in `span` whose index is at least `least`, or else its end.
template <class Indices>
LONGSTRIDE_INLINE Index first_at_least(const Indices& indices, Span span, Index least) {
  return first_where_not(span.begin, span.end,
                         [&](Index place) { return static_cast<Index>(indices[place]) < least; });
}

/// The same by galloping, in a time that grows with the logarithm of the distance from the span's
/// beginning.
template <class Indices>
LONGSTRIDE_INLINE Index skip_to(const Indices& indices, Span span, Index least) {
  Index leap = 1;
  for (; leap <= span.size() && static_cast<Index>(indices[span.begin + leap - 1]) < least;
       leap *= 2) {
    span.begin += leap;
  }
  return first_at_least(indices, {span.begin, smaller(span.end, span.begin + leap - 1)}, least);
}

/// Moves the beginnings of two spans to the next index that both have. Returns whether there is
/// one.
template <class Indices>
LONGSTRIDE_INLINE bool find_common(const Indices& first_indices, Span& first,
                                   const Indices& second_indices, Span& second) {
  while (first.size() > 0 && second.size() > 0) {
    const auto in_first = static_cast<Index>(first_indices[first.begin]);
    const auto in_second = static_cast<Index>(second_indices[second.begin]);
    if (in_first == in_second) return true;
    if (in_first < in_second) {
      first.begin = skip_to(first_indices, {first.begin + 1, first.end}, in_second);
    } else {
      second.begin = skip_to(second_indices, {second.begin + 1, second.end}, in_first);
    }
  }
  return false;
}

}  // namespace longstride::detail
