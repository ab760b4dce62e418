#pragma once

#include <longstride/base/scalar.hpp>
#include <longstride/ilu/plan.hpp>
#include <longstride/primitives/search.hpp>

namespace longstride::detail::ilu {

/// The pattern of the factors, for kernels.
struct LuRows {
  static constexpr Index missing = -1;

  IndexArray offsets;
  IndexArray columns;
  IndexArray diagonals;

  explicit LuRows(const LuPlan& plan)
      : offsets(plan.factors.offsets),
        columns(plan.factors.columns),
        diagonals(plan.diagonals.array) {}

  /// The entry on the diagonal of `row`, or `missing`.
  [[nodiscard]] LONGSTRIDE_INLINE Index pivot(Index row) const {
    const Index entry = diagonals[row];
    return entry < offsets[row + 1] && columns[entry] == row ? entry : Index{missing};
  }
};

/// Raises pivots that are too small, and counts them.
template <class Scalar>
struct PivotFloors {
  const RealOf<Scalar>* floors;
  Index* replaced;

  explicit PivotFloors(const LuPlan& plan)
      : floors(plan.start.floors.data<RealOf<Scalar>>()),
        replaced(plan.start.replaced.data<Index>()) {}

  [[nodiscard]] LONGSTRIDE_INLINE Scalar raised(const Scalar& pivot, Index row) const {
    const auto size = Kokkos::abs(pivot);
    if (!(size < floors[row])) return pivot;
    Kokkos::atomic_add(replaced, Index{1});
    return size == 0 ? Scalar(floors[row]) : pivot / size * floors[row];
  }
};

template <class Scalar>
LONGSTRIDE_INLINE void note_unless_finite(const Scalar& value, Index entry, FactorStatus* status) {
  if (!is_finite(value))
    Kokkos::atomic_min(&status->first_not_finite, static_cast<std::uint64_t>(entry));
}

}  // namespace longstride::detail::ilu
