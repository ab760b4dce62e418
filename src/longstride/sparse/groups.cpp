#include <longstride/sparse/groups.hpp>

#include <bit>

#include <longstride/core/forms.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/sparse/group_entries.hpp>
#include <longstride/sparse/group_marks.hpp>
#include <longstride/sparse/host/sort_groups.hpp>
#include <longstride/sparse/load_indices.hpp>
#include <longstride/sparse/team/sort_groups.hpp>

namespace longstride::detail {

template <class Exec>
void sort_groups(const Exec& exec, const Groups& groups, [[maybe_unused]] Index key_count) {
  if constexpr (runs_on_host<Exec>) {
    sort_groups_by_thread(KokkosHostExecutor<Exec>(exec), groups);
  } else {
    sort_groups_by_team<FormOf<Exec>>(exec, groups, key_count);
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

struct CountMarks {
  using value_type = Index;

  Marks marks;

  [[nodiscard]] LONGSTRIDE_INLINE Index load(Index word) const {
    return arch::count_ones(marks.words[word]);
  }
  LONGSTRIDE_INLINE void store(Index word, Index sum) const { marks.before[word] = sum; }
};

/// A thread writes a byte, so that its neighbours read nearby keys.
struct MarkNewKeys {
  static_assert(std::endian::native == std::endian::little);

  IndexArray keys;
  Marks marks;

  KOKKOS_FUNCTION void operator()(Index byte) const {
    Index own[9];
    if (byte > 0 && 8 * byte + 8 <= marks.entry_count) {
      load_indices(keys, own, [&](int i) { return 8 * byte + i - 1; });
    } else {
      load_indices(keys, own, [&](int i) {
        return smaller(larger<Index>(8 * byte + i - 1, 0), marks.entry_count - 1);
      });
    }
    unsigned bits = 0;
    LONGSTRIDE_UNROLL
    for (int i = 0; i < 8; ++i) bits |= own[i] != own[i + 1] ? 1U << i : 0;
    reinterpret_cast<std::uint8_t*>(marks.words)[byte] = static_cast<std::uint8_t>(bits);
  }
};

struct MarkGroupStarts {
  IndexArray offsets;
  Marks marks;

  KOKKOS_FUNCTION void operator()(Index group) const {
    const Index start = offsets[group];
    if (group == 0 || start != offsets[group - 1])
      Kokkos::atomic_or(marks.words + (start >> 5), Marks::bit(start));
  }
};

struct RankOffsets {
  IndexArray offsets;
  Marks marks;

  KOKKOS_FUNCTION void operator()(Index group) const {
    offsets.set(group, marks.rank(offsets[group]));
  }
};

/// A thread takes the same bit of a few words, so that its neighbours take the other bits.
struct KeepMarked {
  static constexpr int batch = 8;

  Marks marks;
  IndexArray all_keys;
  IndexArray keys;
  IndexArray first_sources;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index first_word = (thread >> 5) * batch;
    const Index first = 32 * first_word + (thread & 31);
    std::uint32_t words[batch];
    LONGSTRIDE_UNROLL
    for (int b = 0; b < batch; ++b)
      words[b] = first_word + b < marks.word_count() ? marks.words[first_word + b] : 0;
    Index before = marks.before[first_word];
    Index own[batch];
    load_indices(all_keys, own,
                 [&](int b) { return smaller(first + Index{32} * b, marks.entry_count - 1); });
    LONGSTRIDE_UNROLL
    for (int b = 0; b < batch; ++b) {
      const Index rank = before + arch::count_ones(words[b] & (Marks::bit(first) - 1));
      before += arch::count_ones(words[b]);
      if ((words[b] & Marks::bit(first)) == 0) continue;
      if (first_sources.data != nullptr) first_sources.set(rank, first + Index{32} * b);
      if (first + Index{32} * b < marks.entry_count) keys.set(rank, own[b]);
    }
  }
};

/// The same for a host thread, which takes whole words.
struct KeepMarkedOfWord {
  KeepMarked to;

  KOKKOS_FUNCTION void operator()(Index word) const {
    Index rank = to.marks.before[word];
    for (std::uint32_t bits = to.marks.words[word]; bits != 0; bits &= bits - 1, ++rank) {
      const Index place = 32 * word + arch::lowest_one(bits);
      if (to.first_sources.data != nullptr) to.first_sources.set(rank, place);
      if (place < to.marks.entry_count) to.keys.set(rank, to.all_keys[place]);
    }
  }
};

template <class Exec>
MarkedRepeats mark_repeats(Lifetime lifetime, const char* label, const Exec& exec,
                           const Groups& groups) {
  if (groups.entry_count == 0) return {};
  Marks marks{.entry_count = groups.entry_count};
  const Index words = marks.word_count();
  Lease storage =
      memory_for(lifetime, label, exec, words * (bytes_of<Index> + bytes_of<std::uint32_t>));
  marks.before = storage.data<Index>();
  marks.words = reinterpret_cast<std::uint32_t*>(marks.before + words);
  const IndexArray offsets = groups.offsets.array;
  for_each_index(label, exec, 4 * words, MarkNewKeys{groups.keys.array, marks});
  for_each_index(label, exec, groups.group_count + 1, MarkGroupStarts{offsets, marks});
  Index marked = 0;
  exclusive_sum<4>(label, exec, words, CountMarks{marks}, marked);
  for_each_index(label, exec, groups.group_count + 1, RankOffsets{offsets, marks});
  return {std::move(storage), marks, marked - 1};
}

template <class Exec>
void keep_marked(const char* label, const Exec& exec, const Marks& marks, IndexArray all_keys,
                 IndexArray keys, IndexArray first_sources) {
  if (marks.entry_count == 0) return;
  const KeepMarked keep{marks, all_keys, keys, first_sources};
  if constexpr (runs_on_host<Exec>) {
    for_each_index(label, exec, marks.word_count(), KeepMarkedOfWord{keep});
  } else {
    for_each_index(label, exec, 32 * ceil_div(marks.word_count(), KeepMarked::batch), keep);
  }
}

template <class Exec>
void merge_repeats(Lifetime lifetime, const char* label, const Exec& exec, Groups& groups) {
  const MarkedRepeats repeats = mark_repeats(lifetime, label, exec, groups);
  const Index merged = repeats.merged_count;
  IndexBuffer keys(lifetime, label, exec, merged, groups.keys.array.largest());
  groups.first_sources = IndexBuffer(lifetime, label, exec, merged + 1, groups.entry_count);
  keep_marked(label, exec, repeats.marks, groups.keys.array, keys.array,
              groups.first_sources.array);
  groups.entry_count = merged;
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

#define LONGSTRIDE_INSTANTIATE(Exec)                                                        \
  template void sort_groups(const Exec&, const Groups&, Index);                             \
  template bool any_key_repeats(const Exec&, const Groups&);                                \
  template MarkedRepeats mark_repeats(Lifetime, const char*, const Exec&, const Groups&);   \
  template void keep_marked(const char*, const Exec&, const Marks&, IndexArray, IndexArray, \
                            IndexArray);                                                    \
  template void merge_repeats(Lifetime, const char*, const Exec&, Groups&);                 \
  template Groups group_by_column(Lifetime, const char*, const Exec&, const Csr&, Index);   \
  template void gather_values(const char*, const Exec&, const Groups&, const Csr&, void*, bool);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
