#include <longstride/sparse/duplicates.hpp>

#include <longstride/core/transfer.hpp>
#include <longstride/sparse/group_entries.hpp>

namespace longstride::detail {
namespace {

constexpr const char* label = MergedRows::label;

}  // namespace

/// In a short row, compares each column with all before it. That needs no memory.
struct LookForDuplicates {
  static constexpr Index longest_short = 128;

  IndexArray offsets;
  IndexArray columns;
  Index* findings;
  int shift;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries) const {
    const Span whole{offsets[row], offsets[row + 1]};
    const Index found = columns.wide
                            ? look(static_cast<const Index*>(columns.data), whole, entries)
                            : look(static_cast<const std::uint32_t*>(columns.data), whole, entries);
    if (found != 0) Kokkos::atomic_or(findings, found << shift);
  }

  template <class Column>
  LONGSTRIDE_INLINE static Index look(const Column* all, Span whole, Span entries) {
    const bool is_short = whole.size() <= longest_short;
    Column count = 0;
    for (Index i = larger(entries.begin, whole.begin + 1); i < entries.end; ++i) {
      if (!is_short && all[i] <= all[i - 1]) return has_long_unsorted_rows;
      for (Index j = is_short ? whole.begin : i; j < i; ++j) count += all[j] == all[i] ? 1 : 0;
    }
    return count > 0 ? has_duplicates : 0;
  }
};

struct RowsLongerThan {
  IndexArray offsets;
  Index length;

  LONGSTRIDE_INLINE Destination operator()(Index row, IndexArray columns, Index entry) const {
    return offsets[row + 1] - offsets[row] > length ? Destination{row, columns[entry]}
                                                    : Destination{};
  }
};

template <class Exec>
void look_for_duplicates(const Exec& exec, const Csr& matrix, const Pattern& pattern,
                         Index* findings, int shift) {
  if (pattern.is_ascending || pattern.entry_count == 0) return;
  for_each_row_piece(label, exec, matrix, pattern.entry_count,
                     LookForDuplicates{matrix.offsets, matrix.columns, findings, shift});
}

template <class Exec>
MergedRows merge_duplicates(Lifetime lifetime, const Exec& exec, const Csr& matrix,
                            const Pattern& pattern, Index findings) {
  const auto sort_rows_longer_than = [&](Index length) {
    return group_entries(label, exec, matrix, pattern.entry_count,
                         {matrix.row_count, matrix.column_count, lifetime},
                         RowsLongerThan{matrix.offsets, length});
  };
  if ((findings & has_duplicates) == 0) {
    if ((findings & has_long_unsorted_rows) == 0) return {};
    if (!any_key_repeats(exec, sort_rows_longer_than(LookForDuplicates::longest_short))) return {};
  }
  MergedRows merged{sort_rows_longer_than(0)};
  merge_repeats(lifetime, label, exec, merged.rows);
  return merged;
}

template <class Exec>
MergedRows merge_any_duplicates(Lifetime lifetime, const Exec& exec, const Csr& matrix,
                                const Pattern& pattern) {
  if (pattern.is_ascending || pattern.entry_count == 0) return {};
  const Lease findings = temporary<Index>(findings_label, exec, 1);
  set_bytes(exec, findings.data(), bytes_of<Index>, 0);
  look_for_duplicates(exec, matrix, pattern, findings.data<Index>(), 0);
  return merge_duplicates(lifetime, exec, matrix, pattern,
                          download_one(exec, findings.data<Index>()));
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                              \
  template void look_for_duplicates(const Exec&, const Csr&, const Pattern&, Index*, int);        \
  template MergedRows merge_duplicates(Lifetime, const Exec&, const Csr&, const Pattern&, Index); \
  template MergedRows merge_any_duplicates(Lifetime, const Exec&, const Csr&, const Pattern&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
