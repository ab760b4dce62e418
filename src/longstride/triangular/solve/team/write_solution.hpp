#pragma once

#include <longstride/triangular/plan.hpp>
#include <longstride/triangular/team/pack.hpp>

namespace longstride::detail::triangular {

/// Whether x should be written after the solve. The rows of a level are scattered, so a short or
/// strided row fills only part of a memory sector, which is slow once x has outgrown the cache.
inline bool writes_afterwards(const TriangularPlan& plan, const Vectors& x, Index columns,
                              Index value_bytes) {
  constexpr Index sector_bytes = 32;
  const Index row_bytes = columns * value_bytes;
  const bool fills_sectors = x.column_stride == value_bytes && row_bytes >= sector_bytes;
  // Two levels write a sector twice at most, which is less work than a pass of its own.
  return !fills_sectors && plan.level_count > 2 &&
         plan.pattern.row_count * row_bytes > plan.schedule.cached_bytes;
}

/// Copies the unknowns, which lie by position, to x in the order of its rows.
template <class Scalar, int Count, int MostPacks>
struct WriteSolution {
  const Pack<Scalar, Count>* unknowns;
  /// As in SyncFreeSolve. A solve with the second set ends by resetting the counter.
  const Index* counter;
  Index set_size;
  IndexArray position_of_row;
  Vectors x;
  int columns;
  int packs_shift;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const auto* from = unknowns + (set_size > 0 && *counter < 0 ? set_size : 0) +
                       (position_of_row[row] << packs_shift);
    Pack<Scalar, Count> packs[MostPacks]{};
    LONGSTRIDE_UNROLL
    for (int pack = 0; pack < MostPacks; ++pack) {
      if (pack * Count < columns) packs[pack] = from[pack];
    }
    LONGSTRIDE_UNROLL
    for (int column = 0; column < MostPacks * Count; ++column) {
      if (column < columns) x.at<Scalar>(row, column) = packs[column / Count].value[column % Count];
    }
  }
};

}  // namespace longstride::detail::triangular
