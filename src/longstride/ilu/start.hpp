#pragma once

// With options, the elimination starts from a copy of the matrix in the pattern of the factors.

#include <longstride/elementwise/bytes.hpp>
#include <longstride/ilu/rows.hpp>
#include <longstride/sparse/row_pieces.hpp>

namespace longstride::detail::ilu {

inline constexpr const char* start_label = "longstride::incomplete_lu::start";

/// Finds the entries of the matrix among those of the factors.
struct FindPlaces {
  IndexArray given_columns;
  LuRows rows;
  IndexArray places;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries) const {
    Span rest{rows.offsets[row], rows.offsets[row + 1]};
    for (Index i = entries.begin; i < entries.end; ++i) {
      rest.begin = skip_to(rows.columns, rest, given_columns[i]);
      places.set(i, rest.begin);
    }
  }
};

template <class Scalar>
struct SpreadValues {
  SourceValues<Scalar> given;
  IndexArray places;  ///< Null if the patterns are equal.
  Scalar* values;

  KOKKOS_FUNCTION void operator()(Index i) const {
    values[places.data != nullptr ? places[i] : i] = given[i];
  }
};

template <class Scalar>
struct ShiftDiagonal {
  LuRows rows;
  RealOf<Scalar> shift;
  Scalar* values;

  KOKKOS_FUNCTION void operator()(Index row) const {
    if (const Index pivot = rows.pivot(row); pivot != LuRows::missing)
      values[pivot] += shift * values[pivot];
  }
};

template <class Scalar>
struct FindFloors {
  const Scalar* values;
  RealOf<Scalar> share;
  RealOf<Scalar>* floors;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries) const {
    RealOf<Scalar> largest = 0;
    for (Index i = entries.begin; i < entries.end; ++i)
      largest = Kokkos::fmax(largest, Kokkos::abs(values[i]));
    Kokkos::atomic_max(floors + row, share * largest);
  }
};

/// Queues the copy if the plan has one, and returns the values that the elimination starts from.
template <class Scalar, class Exec>
SourceValues<Scalar> starting_values(const Exec& exec, const LuPlan& plan, const Csr& matrix) {
  using Real = RealOf<Scalar>;
  const SourceValues<Scalar> given(plan.sorted, matrix.values);
  auto* values = plan.start.values.data<Scalar>();
  if (values == nullptr) return given;
  if (plan.given_count < plan.entry_count) set_bytes(exec, values, plan.start.values.bytes(), 0);
  for_each_index(start_label, exec, plan.given_count,
                 SpreadValues<Scalar>{given, plan.start.places.array, values});
  if (plan.options.shift != 0) {
    for_each_index(
        start_label, exec, plan.factors.row_count,
        ShiftDiagonal<Scalar>{LuRows(plan), static_cast<Real>(plan.options.shift), values});
  }
  if (auto* floors = plan.start.floors.data<Real>()) {
    set_bytes(exec, floors, plan.start.floors.bytes(), 0);
    set_bytes(exec, plan.start.replaced.data(), bytes_of<Index>, 0);
    for_each_row_piece(
        start_label, exec, plan.factors, plan.entry_count,
        FindFloors<Scalar>{values, static_cast<Real>(plan.options.least_pivot), floors});
  }
  return {Groups(), values};
}

/// `given` is the matrix's pattern, sorted and merged.
template <class Exec>
Start plan_start(const Exec& exec, const LuPlan& plan, const Csr& given) {
  Start start;
  const bool has_fill = plan.entry_count > plan.given_count;
  if (!has_fill && plan.options.shift == 0 && plan.options.least_pivot == 0) return start;
  const Index value_bytes = element_bytes(plan.factors.type);
  start.values = allocate(start_label, exec, plan.entry_count * value_bytes);
  if (has_fill) {
    start.places =
        IndexBuffer(Lifetime::plan, start_label, exec, plan.given_count, plan.entry_count);
    for_each_row_piece(start_label, exec, given, plan.given_count,
                       FindPlaces{given.columns, LuRows(plan), start.places.array});
  }
  if (plan.options.least_pivot > 0) {
    start.floors =
        allocate(start_label, exec,
                 given.row_count * value_bytes / (is_complex_type(plan.factors.type) ? 2 : 1));
    start.replaced = allocate<Index>(start_label, exec, 2);
  }
  return start;
}

}  // namespace longstride::detail::ilu
