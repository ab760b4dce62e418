#pragma once

#include <longstride/base/message.hpp>
#include <longstride/base/scalar.hpp>
#include <longstride/loops.hpp>
#include <longstride/triangular/plan.hpp>

namespace longstride::detail {

template <class Scalar>
struct SourceValues {
  GroupArrays entries;
  const Scalar* stored;
  bool conjugate;

  LONGSTRIDE_INLINE Scalar operator[](Index entry) const {
    return conjugate_if(conjugate, stored[entries.sources[entry]]);
  }

  [[nodiscard]] LONGSTRIDE_INLINE Scalar diagonal(Index position) const {
    const Span span = entries.group(2 * position + 1);
    Scalar sum{};
    for (Index entry = span.begin; entry < span.end; ++entry) sum += (*this)[entry];
    return sum;
  }
};

/// Finds the least of 2 row + (whether a diagonal entry is stored) over the singular rows.
template <class Scalar>
struct FindSingularRow {
  SourceValues<Scalar> source;
  IndexArray row_at_position;

  KOKKOS_FUNCTION void operator()(Index position, Index& first) const {
    if (source.diagonal(position) != Scalar{}) return;
    const Index is_stored = source.entries.group(2 * position + 1).size() > 0 ? 1 : 0;
    first = smaller(first, 2 * row_at_position[position] + is_stored);
  }
};

template <class Scalar>
struct CopyEntries {
  SourceValues<Scalar> source;
  Scalar* values;

  KOKKOS_FUNCTION void operator()(Index entry) const { values[entry] = source[entry]; }
};

template <class Scalar>
struct SumDuplicateDiagonals {
  SourceValues<Scalar> source;
  Scalar* values;

  KOKKOS_FUNCTION void operator()(Index position) const {
    const Span span = source.entries.group(2 * position + 1);
    if (span.size() > 1) values[span.begin] = source.diagonal(position);
  }
};

/// Copies the values of `matrix` into `plan`, unless its diagonal is singular.
template <class Exec>
void load_values(const char* function, const Exec& exec, const Csr& matrix, TriangularPlan& plan) {
  constexpr const char* label = "longstride::triangular::values";
  const Index diagonals = plan.options.diagonal == Diagonal::stored ? matrix.row_count : 0;
  with_scalar(plan.type, [&]<class Scalar>(Scalar) {
    const SourceValues<Scalar> source{plan.entries.arrays(),
                                      static_cast<const Scalar*>(matrix.values),
                                      plan.options.operation == Operation::conjugate_transpose};
    Index found = largest_index;
    reduce_indices(label, exec, diagonals,
                   FindSingularRow<Scalar>{source, plan.row_at_position.array},
                   Kokkos::Min<Index>(found));
    if (found != largest_index) {
      throw SingularError(
          message(function, "the matrix is singular at row ", found / 2,
                  " (counted from 0): its diagonal entry is ", found % 2 == 0 ? "missing" : "zero"),
          found / 2);
    }
    auto* values = plan.values.data<Scalar>();
    for_each_index(label, exec, plan.entries.entry_count, CopyEntries<Scalar>{source, values});
    for_each_index(label, exec, diagonals, SumDuplicateDiagonals<Scalar>{source, values});
  });
}

}  // namespace longstride::detail
