#pragma once

#include <algorithm>
#include <vector>

#include <longstride/primitives/search.hpp>
#include <longstride/sparse/sortable_groups.hpp>

namespace longstride::detail {

inline constexpr const char* sort_on_host_label = "longstride::sparse::sort_groups";

inline bool is_sorted_group(const SortableGroups& groups, Span span) {
  for (Index i = span.begin + 1; i < span.end; ++i) {
    if (groups.keys[i - 1] >= groups.keys[i] &&
        !groups.precedes(groups.get(i - 1), groups.get(i))) {
      return false;
    }
  }
  return true;
}

/// Sorts `parts` tiles and then merges them in pairs. run(count, task) runs the tasks of a round.
template <class Run>
void sort_long_group(const SortableGroups& groups, Span span, Index parts, const Run& run) {
  using Entry = SortableGroups::Entry;
  // std::sort may compare an entry with itself.
  const auto precedes = [&groups](const Entry& first, const Entry& second) {
    return first.source != second.source && groups.precedes(first, second);
  };
  const auto entries = std::make_unique_for_overwrite<Entry[]>(span.size());
  const auto start = [&](Index part) {
    return entries.get() + (part < parts ? share(span.size(), parts, part).begin : span.size());
  };
  run(parts, [&](Index part) {
    const Span mine = share(span.size(), parts, part);
    for (Index i = mine.begin; i < mine.end; ++i) entries[i] = groups.get(span.begin + i);
    std::sort(start(part), start(part + 1), precedes);
  });
  for (Index width = 1; width < parts; width *= 2) {
    run(ceil_div(parts, 2 * width), [&](Index pair) {
      const Index first = 2 * width * pair;
      std::inplace_merge(start(first), start(first + width), start(first + 2 * width), precedes);
    });
  }
  run(parts, [&](Index part) {
    const Span mine = share(span.size(), parts, part);
    for (Index i = mine.begin; i < mine.end; ++i) groups.put(span.begin + i, entries[i]);
  });
}

/// A thread takes the groups that start in its share of the entries. All threads together sort a
/// group that is longer than a share.
inline void sort_groups_by_thread(const HostExecutor& host, const Groups& groups) {
  if (groups.entry_count == 0) return;
  const SortableGroups arrays{groups.arrays(), groups.has_repeats()};
  const Index workers = host.workers_for(groups.entry_count, Index{1} << 13);
  guard_host_memory("sparse::sort_groups", [&] {
    std::vector<Span> left_over(static_cast<std::size_t>(workers));
    host.run(sort_on_host_label, workers, [&, arrays](Index worker) {
      const Span mine = share(groups.entry_count, workers, worker);
      Index g = row_of_entry(arrays.offsets, {0, groups.group_count}, mine.begin);
      for (g += arrays.offsets[g] < mine.begin ? 1 : 0; arrays.offsets[g] < mine.end; ++g) {
        const Span span = arrays.group(g);
        if (span.size() <= SortableGroups::longest_short) {
          arrays.insertion_sort(span);
        } else if (is_sorted_group(arrays, span)) {
          continue;
        } else if (span.size() > mine.size()) {
          left_over[worker] = span;
        } else {
          sort_long_group(arrays, span, 1, [](Index, const auto& task) { task(0); });
        }
      }
    });
    for (const Span span : left_over) {
      if (span.size() == 0) continue;
      sort_long_group(arrays, span, workers, [&host](Index count, const auto& task) {
        host.run(sort_on_host_label, count, task);
      });
    }
  });
}

}  // namespace longstride::detail
