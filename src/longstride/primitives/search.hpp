#pragma once

// Searches in ascending indices: an IndexArray or a plain pointer.

#include <longstride/core/geometry.hpp>

namespace longstride::detail {

/// The first place in `span` whose index is at least `least`, or else its end.
template <class Indices>
LONGSTRIDE_INLINE Index first_at_least(const Indices& indices, Span span, Index least) {
  while (span.size() > 0) {
    const Index middle = span.begin + (span.size() >> 1);
    if (static_cast<Index>(indices[middle]) < least) {
      span.begin = middle + 1;
    } else {
      span.end = middle;
    }
  }
  return span.begin;
}

/// The same, in a time that grows with the logarithm of the distance from the span's beginning.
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
