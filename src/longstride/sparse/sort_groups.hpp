#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <vector>

#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/loops.hpp>
#include <longstride/sparse/groups.hpp>

namespace longstride::detail {

struct SortableGroups : GroupArrays {
  static constexpr Index longest_short = 32;

  Flag has_repeats;

  struct Entry {
    Index key;
    Index source;
  };

  [[nodiscard]] LONGSTRIDE_INLINE Entry get(Index i) const { return {keys[i], sources[i]}; }

  LONGSTRIDE_INLINE void put(Index i, const Entry& entry) const {
    keys.set(i, entry.key);
    sources.set(i, entry.source);
  }

  /// Every sort must compare the entries that end as neighbours, so no repeat escapes this.
  [[nodiscard]] LONGSTRIDE_INLINE bool precedes(const Entry& first, const Entry& second) const {
    if (first.key != second.key) return first.key < second.key;
    has_repeats.raise();
    return first.source < second.source;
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

inline void sort_long_group(const SortableGroups& groups, Span span) {
  using Entry = SortableGroups::Entry;
  Index sorted_end = span.begin + 1;
  while (sorted_end < span.end &&
         groups.precedes(groups.get(sorted_end - 1), groups.get(sorted_end))) {
    ++sorted_end;
  }
  if (sorted_end == span.end) return;

  std::vector<Entry> entries;
  entries.reserve(static_cast<std::size_t>(span.size()));
  for (Index i = span.begin; i < span.end; ++i) entries.push_back(groups.get(i));
  // std::sort may compare an entry with itself.
  std::sort(entries.begin(), entries.end(), [&groups](const Entry& first, const Entry& second) {
    return first.source != second.source && groups.precedes(first, second);
  });
  Index place = span.begin;
  for (const Entry& entry : entries) groups.put(place++, entry);
}

inline void sort_groups_by_thread(const HostExecutor& host, const Groups& groups) {
  guard_host_memory("sparse::sort_groups", [&] {
    host.run_shares(
        "longstride::sparse::sort_groups", groups.group_count, host.concurrency(), [&](Span mine) {
          const SortableGroups arrays{groups.arrays(), groups.has_repeats()};
          for (Index g = mine.begin; g < mine.end; ++g) {
            const Span span = arrays.group(g);
            span.size() <= SortableGroups::longest_short ? arrays.insertion_sort(span)
                                                         : sort_long_group(arrays, span);
          }
        });
  });
}

/// Sorts the short groups and lists the others.
struct SortShortGroups {
  SortableGroups groups;
  Index* long_count;
  Index* long_groups;

  KOKKOS_FUNCTION void operator()(Index g) const {
    const Span span = groups.group(g);
    if (span.size() <= SortableGroups::longest_short) return groups.insertion_sort(span);
    long_groups[Kokkos::atomic_fetch_add(long_count, Index{1})] = g;
  }
};

/// A bitonic network in which every comparison is ascending, so that any length works unpadded.
struct SortLongGroups {
  SortableGroups groups;
  const Index* long_groups;

  template <class Member>
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    const Span span = groups.group(long_groups[team.league_rank()]);
    for (Index half = 1; half < span.size(); half *= 2) {
      compare_pairs(team, span, half, 2 * half - 1);
      for (Index distance = half / 2; distance > 0; distance /= 2) {
        compare_pairs(team, span, distance, distance);
      }
    }
  }

  /// Pairs each place that lacks `bit` with the one that differs from it in `partner_bits`.
  template <class Member>
  KOKKOS_FUNCTION void compare_pairs(const Member& team, Span span, Index bit,
                                     Index partner_bits) const {
    for (Index pair = team.team_rank();; pair += team.team_size()) {
      const Index low = 2 * pair - (pair & (bit - 1));
      if (low >= span.size()) break;
      const Index high = low ^ partner_bits;
      if (high >= span.size()) continue;
      const auto first = groups.get(span.begin + low);
      const auto second = groups.get(span.begin + high);
      if (groups.precedes(second, first)) {
        groups.put(span.begin + low, second);
        groups.put(span.begin + high, first);
      }
    }
    team.team_barrier();
  }
};

/// Any back end can run this.
template <class Exec>
void sort_groups_by_team(const Exec& exec, const Groups& groups) {
  constexpr const char* label = "longstride::sparse::sort_groups";
  const SortableGroups arrays{groups.arrays(), groups.has_repeats()};
  const Buffer list =
      allocate<Index>(label, exec, 1 + groups.entry_count / SortableGroups::longest_short);
  auto* count = list.data<Index>();
  set_bytes(exec, count, bytes_of<Index>, 0);
  for_each_index(label, exec, groups.group_count, SortShortGroups{arrays, count, count + 1});

  // Some back ends count all the threads of a launch in `int`.
  constexpr Index largest_league = INT32_MAX / 1024;
  for_each_tile({0, download_one(exec, count)}, largest_league, [&](Span league) {
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::IndexType<Index>>;
    Kokkos::parallel_for(label, Policy(exec, static_cast<int>(league.size()), Kokkos::AUTO),
                         SortLongGroups{arrays, count + 1 + league.begin});
  });
}

}  // namespace longstride::detail
