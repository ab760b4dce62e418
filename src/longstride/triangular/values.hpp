#pragma once

#include <longstride/base/message.hpp>
#include <longstride/loops.hpp>
#include <longstride/triangular/plan.hpp>

namespace longstride::detail {

inline constexpr Index only_repeats = largest_index - 1;

/// Finds the least of 2 row + (whether a diagonal entry is stored) over the singular rows. If there
/// is none it may report only_repeats, which saves those a wait of their own.
template <class Scalar>
struct CheckEntries {
  GroupArrays entries;
  SourceValues<Scalar> source;
  IndexArray row_at_position;
  Flag has_repeats;
  bool stored_diagonal;

  LONGSTRIDE_INLINE void operator()(Index position, Index& first) const {
    if (position == 0 && has_repeats.is_raised()) first = smaller(first, Index{only_repeats});
    if (!stored_diagonal) return;
    const Span span = entries.group(2 * position + 1);
    if (span.size() > 0 && source.sum(span) != Scalar{}) return;
    first = smaller(first, 2 * row_at_position[position] + (span.size() > 0 ? 1 : 0));
  }
};

/// Copies the values of `matrix` into `plan`, unless its diagonal is singular. The first call also
/// merges duplicates, and allocates.
template <class Exec>
void load_values(const char* function, const Exec& exec, const Csr& matrix, TriangularPlan& plan) {
  constexpr const char* label = "longstride::triangular::values";
  if (matrix.row_count == 0) return;
  Groups& entries = plan.entries;
  const bool stored_diagonal = plan.options.diagonal == Diagonal::stored;
  Index found = largest_index;
  with_scalar(plan.type, [&]<class Scalar>(Scalar) {
    reduce_indices(label, exec, stored_diagonal ? matrix.row_count : 1,
                   CheckEntries<Scalar>{entries.arrays(),
                                        {entries, matrix.values},
                                        plan.row_at_position.array,
                                        entries.has_repeats(),
                                        stored_diagonal},
                   Kokkos::Min<Index>(found));
  });
  if (found < only_repeats) {
    throw SingularError(
        message(function, "the matrix is singular at row ", found / 2,
                " (counted from 0): its diagonal entry is ", found % 2 == 0 ? "missing" : "zero"),
        found / 2);
  }
  if (found == only_repeats && entries.first_sources.array.data == nullptr) {
    merge_repeats("longstride::triangular::entries", exec, entries);
  }
  gather_values(label, exec, entries, matrix,
                reserve(plan.values, label, exec, entries.entry_count * element_bytes(plan.type)),
                plan.options.operation == Operation::conjugate_transpose);
}

}  // namespace longstride::detail
