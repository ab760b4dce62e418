#pragma once

#include <longstride/triangular/analysis/team/step_shapes.hpp>
#include <longstride/triangular/team/schedule.hpp>
#include <longstride/triangular/triangle_rows.hpp>

namespace longstride::detail::triangular {

/// The level of a row's bundle, and below it the rank of its kind among the kinds that occur.
struct RowKeys {
  TriangleRows rows;
  StepShapes shapes;
  std::uint32_t kinds;
  int kind_bits;

  [[nodiscard]] LONGSTRIDE_INLINE Index size() const { return rows.size; }
  /// A stable sort from the order of the steps keeps bundles together, and neighbours near.
  [[nodiscard]] LONGSTRIDE_INLINE Index item(Index step) const { return rows.step(step); }

  LONGSTRIDE_INLINE Index operator()(Index row) const {
    const Index step = rows.step(row);
    return (shapes.levels[step] - place_in_bundle(shapes.inner_needs[step])) << kind_bits |
           arch::count_ones(kinds & ((1U << shapes.kinds[step]) - 1));
  }
};

}  // namespace longstride::detail::triangular
