#include <bit>

#include "generators/grid.hpp"
#include "generators/random.hpp"

namespace longstride::generators {
namespace {

template <class Label>
Recipe relabelled_stencil(const Grid& grid, const Label& label) {
  return by_rows(grid.size(), grid.stencil_size(), [=](Index point, Places& places) {
    const Index row = label(point);
    grid.for_each_in_stencil(point, [&](Index near) { places.push_back({row, label(near)}); });
  });
}

/// Each point has coupled unknowns, and is linked to those that for_each_near() visits.
Recipe block_stencil(const Grid& grid, Index along_axis, Index in_all, Index points,
                     Index unknowns) {
  return by_rows(saturating_product(grid.size(), unknowns), saturating_product(points, unknowns),
                 [=](Index row, Places& places) {
                   grid.for_each_near(row / unknowns, along_axis, in_all, [&](Index near) {
                     for (Index i = 0; i < unknowns; ++i)
                       places.push_back({row, near * unknowns + i});
                   });
                 });
}

}  // namespace

// One of the next power of two, repeated until it lands in the range.
Index shuffled(Index point, Index size) {
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size - 1)));
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  auto label = static_cast<std::uint64_t>(point);
  do {
    for (int round = 0; round < 4; ++round) {
      label = (label * detail::golden_ratio_bits + Random::seed) & mask;
      label ^= label >> (bits / 2 + 1);
    }
  } while (static_cast<Index>(label) >= size);
  return static_cast<Index>(label);
}

Recipe stencil(const Grid& grid) { return relabelled_stencil(grid, std::identity()); }

Recipe shuffled_stencil(const Grid& grid) {
  return relabelled_stencil(grid,
                            [size = grid.size()](Index point) { return shuffled(point, size); });
}

Recipe red_black_stencil(const Grid& grid) {
  // With equal sides, points 2i and 2i + 1 always differ in colour.
  return relabelled_stencil(grid, [grid](Index point) {
    const auto [x, y, z] = grid.place_of(point);
    return point / 2 + (x + y + z) % 2 * detail::ceil_div(grid.size(), 2);
  });
}

Recipe full_stencil(const Grid& grid, Index unknowns) {
  return block_stencil(grid, 1, 3, 27, unknowns);
}

Recipe wide_stencil(const Grid& grid) { return block_stencil(grid, 2, 6, 125, 1); }

Recipe discontinuous_elements(const Grid& grid, Index unknowns) {
  return block_stencil(grid, 1, 1, grid.stencil_size(), unknowns);
}

Recipe saddle_point(const Grid& grid) {
  const Index axes = grid.nz > 1 ? 3 : 2;
  const Index size = saturating_product(grid.size(), axes + 1);
  return {size, size, grid.size(), axes * (grid.stencil_size() + 4),
          [=](Index point, Places& places) {
            const std::array<Index, 3> place = grid.place_of(point);
            const Index pressure = axes * grid.size() + point;
            for (Index axis = 0, step = 1; axis < axes; ++axis, step *= grid.nx) {
              const Index velocity = point * axes + axis;
              grid.for_each_in_stencil(
                  point, [&](Index near) { places.push_back({velocity, near * axes + axis}); });
              link_both_ways(places, pressure, velocity);
              if (place[axis] + 1 < grid.nx)
                link_both_ways(places, pressure, velocity + step * axes);
            }
          }};
}

Recipe smoothed_aggregates(const Grid& grid, Index smoothings) {
  constexpr Index side = 3;
  const Grid coarse{detail::ceil_div(grid.nx, side), detail::ceil_div(grid.ny, side),
                    detail::ceil_div(grid.nz, side)};
  return {grid.size(), coarse.size(), grid.size(), 1 + 3 * smoothings,
          [=](Index row, Places& places) {
            const Index first = std::ssize(places);
            grid.for_each_near(row, smoothings, smoothings, [&](Index near) {
              const auto [x, y, z] = grid.place_of(near);
              places.push_back({row, coarse.point_at(x / side, y / side, z / side)});
            });
            merge_duplicates(places, first);
          }};
}

Recipe transposed(const Recipe& recipe) {
  Recipe result = recipe;
  std::swap(result.row_count, result.column_count);
  result.add_item = [add_item = recipe.add_item](Index item, Places& places) {
    Index i = std::ssize(places);
    add_item(item, places);
    for (; i < std::ssize(places); ++i) std::swap(places[i].row, places[i].column);
  };
  return result;
}

}  // namespace longstride::generators
