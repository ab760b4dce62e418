#pragma once

#include <longstride/elementwise/bytes.hpp>
#include <longstride/sparse/groups.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/sparse/row_pieces.hpp>

namespace longstride::detail {

/// Where a rule sends an entry. A negative group drops it.
struct Destination {
  Index group = -1;
  Index key = 0;
};

/// Advances the cursor of each entry's group, and with Places also puts the entry there.
template <class Rule, bool Places>
struct AdvanceCursors {
  Rule rule;
  IndexArray columns;
  Index* cursors;
  GroupArrays groups;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries) const {
    // Neighbours often go to the same group, and then share one atomic operation.
    for (Index begin = entries.begin, end = 0; begin < entries.end; begin = end) {
      const Index group = rule(row, columns[begin]).group;
      end = begin + 1;
      while (end < entries.end && rule(row, columns[end]).group == group) ++end;
      if (group < 0) continue;
      if constexpr (Places) {
        Index place = Kokkos::atomic_fetch_add(cursors + group, end - begin);
        for (Index entry = begin; entry < end; ++entry, ++place) {
          groups.keys.set(place, rule(row, columns[entry]).key);
          if (groups.sources.data != nullptr) groups.sources.set(place, entry);
        }
      } else {
        Kokkos::atomic_add(cursors + group, end - begin);
      }
    }
  }
};

struct Grouping {
  Index group_count;
  Index key_count;
  bool sorted_with_sources;
};

/// Sends each entry of a checked matrix to rule(row, column). Waits for `exec`.
template <class Exec, class Rule>
Groups group_entries(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
                     const Grouping& grouping, const Rule& rule) {
  // A zero follows the offsets, for Groups::has_repeats().
  const Index offset_count = saturating_sum(grouping.group_count, 2);
  const Buffer cursor_buffer = allocate<Index>(label, exec, offset_count);
  auto* cursors = cursor_buffer.data<Index>();
  set_bytes(exec, cursors, cursor_buffer.bytes(), 0);
  for_each_row_piece(label, exec, matrix, entry_count,
                     AdvanceCursors<Rule, false>{rule, matrix.columns, cursors, {}});
  const Index kept = counts_to_offsets(label, exec, cursors, offset_count - 1);

  Groups groups{grouping.group_count, kept, IndexBuffer(label, exec, offset_count, kept),
                IndexBuffer(label, exec, kept, grouping.key_count - 1),
                IndexBuffer(label, exec, grouping.sorted_with_sources ? kept : 0, entry_count - 1)};
  for_each_index(label, exec, offset_count,
                 CopyIndices{groups.offsets.array, IndexArray::of(cursors)});
  for_each_row_piece(label, exec, matrix, entry_count,
                     AdvanceCursors<Rule, true>{rule, matrix.columns, cursors, groups.arrays()});
  if (grouping.sorted_with_sources) sort_groups(exec, groups);
  return groups;
}

}  // namespace longstride::detail
