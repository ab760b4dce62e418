#pragma once

#include <longstride/sparse/groups.hpp>

namespace longstride::detail {

/// Keys without sources are distinct within their group.
struct SortableGroups : GroupArrays {
  static constexpr Index longest_short = 32;

  Flag has_repeats;

  struct Entry {
    Index key;
    Index source;

    LONGSTRIDE_INLINE bool operator<(const Entry& other) const {
      return key != other.key ? key < other.key : source < other.source;
    }
  };

  [[nodiscard]] LONGSTRIDE_INLINE Entry get(Index i) const {
    return {keys[i], sources.data != nullptr ? sources[i] : 0};
  }

  LONGSTRIDE_INLINE void put(Index i, const Entry& entry) const {
    keys.set(i, entry.key);
    if (sources.data != nullptr) sources.set(i, entry.source);
  }

  /// Every sort must compare the entries that end as neighbours, so no repeat escapes this.
  [[nodiscard]] LONGSTRIDE_INLINE bool precedes(const Entry& first, const Entry& second) const {
    if (first.key == second.key) has_repeats.raise();
    return first < second;
  }

  LONGSTRIDE_INLINE void insertion_sort(Span span) const {
    for (Index next = span.begin + 1; next < span.end; ++next) {
      if (keys[next - 1] < keys[next]) continue;
      const Entry entry = get(next);
      Index place = next;
      for (; place > span.begin && precedes(entry, get(place - 1)); --place) {
        put(place, get(place - 1));
      }
      if (place != next) put(place, entry);
    }
  }
};

}  // namespace longstride::detail
