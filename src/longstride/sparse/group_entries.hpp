#pragma once

#include <longstride/elementwise/bytes.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/sparse/groups.hpp>
#include <longstride/sparse/host/counting_sort.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/sparse/row_pieces.hpp>

namespace longstride::detail {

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
      const Index group = rule(row, columns, begin).group;
      end = begin + 1;
      while (end < entries.end && rule(row, columns, end).group == group) ++end;
      if (group < 0) continue;
      if constexpr (Places) {
        Index place = Kokkos::atomic_fetch_add(cursors + group, end - begin);
        for (Index entry = begin; entry < end; ++entry, ++place) {
          groups.keys.set(place, rule(row, columns, entry).key);
          groups.sources.set(place, entry);
        }
      } else {
        Kokkos::atomic_add(cursors + group, end - begin);
      }
    }
  }
};

struct SwapRowAndColumn {
  LONGSTRIDE_INLINE Destination operator()(Index row, IndexArray columns, Index entry) const {
    return {columns[entry], row};
  }
};

struct Grouping {
  Index group_count;
  Index key_count;
  Lifetime lifetime;
};

template <class Exec>
Groups allocate_groups(const char* label, const Exec& exec, const Grouping& grouping, Index kept,
                       Index entry_count) {
  // A zero follows the offsets, for Groups::has_repeats().
  return {
      grouping.group_count, kept,
      IndexBuffer(grouping.lifetime, label, exec, saturating_sum(grouping.group_count, 2), kept),
      IndexBuffer(grouping.lifetime, label, exec, kept, grouping.key_count - 1),
      IndexBuffer(grouping.lifetime, label, exec, kept, entry_count - 1)};
}

/// Entries reach their groups in any order.
template <class Exec, class Rule>
Groups group_by_atomics(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
                        const Grouping& grouping, const Rule& rule) {
  const Index offset_count = saturating_sum(grouping.group_count, 2);
  const Lease cursor_buffer = temporary<Index>(label, exec, offset_count);
  auto* cursors = cursor_buffer.data<Index>();
  set_bytes(exec, cursors, offset_count * bytes_of<Index>, 0);
  for_each_row_piece(label, exec, matrix, entry_count,
                     AdvanceCursors<Rule, false>{rule, matrix.columns, cursors, {}});
  const Index kept = counts_to_offsets(label, exec, cursors, offset_count - 1);

  Groups groups = allocate_groups(label, exec, grouping, kept, entry_count);
  for_each_index(label, exec, offset_count,
                 CopyIndices{groups.offsets.array, IndexArray::of(cursors)});
  for_each_row_piece(label, exec, matrix, entry_count,
                     AdvanceCursors<Rule, true>{rule, matrix.columns, cursors, groups.arrays()});
  return groups;
}

/// Entries reach their groups in the stored order.
template <class Exec, class Rule>
Groups group_by_counting(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
                         const Grouping& grouping, const Rule& rule) {
  CountingSort<Exec, Rule> sort(label, exec, matrix, entry_count, grouping.group_count, rule);
  Groups groups = allocate_groups(label, exec, grouping, sort.kept(), entry_count);
  groups.offsets.array.set(grouping.group_count + 1, 0);
  sort.place(groups.offsets.array, [arrays = groups.arrays()](Index place, Index key, Index entry) {
    arrays.keys.set(place, key);
    arrays.sources.set(place, entry);
  });
  return groups;
}

/// Sends each entry of a checked matrix to rule(row, columns, entry), and sorts the groups. Waits
/// for a device.
template <class Exec, class Rule>
Groups group_entries(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
                     const Grouping& grouping, const Rule& rule) {
  Groups groups;
  if constexpr (runs_on_host<Exec>) {
    groups = group_by_counting(label, exec, matrix, entry_count, grouping, rule);
  } else {
    groups = group_by_atomics(label, exec, matrix, entry_count, grouping, rule);
  }
  sort_groups(exec, groups, grouping.key_count);
  return groups;
}

}  // namespace longstride::detail
