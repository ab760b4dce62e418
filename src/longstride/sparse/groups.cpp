#include <longstride/sparse/groups.hpp>

#include <longstride/core/forms.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/sparse/group_entries.hpp>
#include <longstride/sparse/host/sort_groups.hpp>
#include <longstride/sparse/team/sort_groups.hpp>

namespace longstride::detail {

template <class Exec>
void sort_groups(const Exec& exec, const Groups& groups) {
  if constexpr (runs_on_host<Exec>) {
    sort_groups_by_thread(KokkosHostExecutor<Exec>(exec), groups);
  } else {
    sort_groups_by_team<FormOf<Exec>>(exec, groups);
  }
}

template <class Exec>
bool any_key_repeats(const Exec& exec, const Groups& groups) {
  const auto [words, position] = groups.has_repeats();
  Index flag = 0;
  download(exec, reinterpret_cast<std::byte*>(&flag),
           groups.offsets.storage.data() + position * words.width(), words.width());
  return flag != 0;
}

template <class Exec>
Groups group_by_column(Lifetime lifetime, const char* label, const Exec& exec, const Csr& matrix,
                       Index entry_count) {
  return group_entries(label, exec, matrix, entry_count,
                       {matrix.column_count, matrix.row_count, lifetime}, SwapRowAndColumn{});
}

struct MarkNewKeys {
  IndexArray keys;
  Index count;
  Index* marks;

  KOKKOS_FUNCTION void operator()(Index i) const {
    marks[i] = i == 0 || i == count || keys[i] != keys[i - 1] ? 1 : 0;
  }
};

struct MarkGroupStarts {
  IndexArray offsets;
  Index* marks;

  KOKKOS_FUNCTION void operator()(Index group) const { marks[offsets[group]] = 1; }
};

/// `ranks` counts the marks before each entry.
struct KeepMarked {
  GroupArrays all;
  Index count;
  Index group_count;
  const Index* ranks;
  IndexArray keys;
  IndexArray first_sources;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (i <= group_count) all.offsets.set(i, ranks[all.offsets[i]]);
    if (i == count) first_sources.set(ranks[i], i);
    if (i >= count || ranks[i + 1] == ranks[i]) return;
    keys.set(ranks[i], all.keys[i]);
    first_sources.set(ranks[i], i);
  }
};

template <class Exec>
void merge_repeats(Lifetime lifetime, const char* label, const Exec& exec, Groups& groups) {
  const Index count = groups.entry_count;
  const Lease mark_buffer = memory_for(lifetime, label, exec, (count + 1) * bytes_of<Index>);
  auto* marks = mark_buffer.data<Index>();
  for_each_index(label, exec, count + 1, MarkNewKeys{groups.keys.array, count, marks});
  for_each_index(label, exec, groups.group_count, MarkGroupStarts{groups.offsets.array, marks});
  groups.entry_count = counts_to_offsets(label, exec, marks, count + 1) - 1;

  IndexBuffer keys(lifetime, label, exec, groups.entry_count, groups.keys.array.largest());
  groups.first_sources = IndexBuffer(lifetime, label, exec, groups.entry_count + 1, count);
  for_each_index(label, exec, larger(count, groups.group_count) + 1,
                 KeepMarked{groups.arrays(), count, groups.group_count, marks, keys.array,
                            groups.first_sources.array});
  groups.keys = std::move(keys);
}

template <class Scalar, bool IsMerged>
struct GatherValues {
  SourceValues<Scalar> from;
  void* values;
  bool conjugate;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    const Scalar value = IsMerged ? from.sum({entry, entry + 1}) : from.source(entry);
    store_value(conjugate_if(conjugate, value), values, entry);
  }
};

template <class Exec>
void gather_values(const char* label, const Exec& exec, const Groups& groups, const Csr& matrix,
                   void* values, bool conjugate) {
  with_scalar(matrix.type, [&]<class Scalar>(Scalar) {
    const SourceValues<Scalar> from(groups, matrix.values);
    if (from.first_sources.data != nullptr) {
      for_each_index(label, exec, groups.entry_count,
                     GatherValues<Scalar, true>{from, values, conjugate});
    } else {
      for_each_index(label, exec, groups.entry_count,
                     GatherValues<Scalar, false>{from, values, conjugate});
    }
  });
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                      \
  template void sort_groups(const Exec&, const Groups&);                                  \
  template bool any_key_repeats(const Exec&, const Groups&);                              \
  template void merge_repeats(Lifetime, const char*, const Exec&, Groups&);               \
  template Groups group_by_column(Lifetime, const char*, const Exec&, const Csr&, Index); \
  template void gather_values(const char*, const Exec&, const Groups&, const Csr&, void*, bool);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
