#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>

#include "generators/recipes.hpp"

namespace longstride::generators {

/// Points in natural order: x runs fastest.
struct Grid {
  Index nx;
  Index ny;
  Index nz;

  static Grid square(Index side) { return {side, side, 1}; }
  static Grid cube(Index side) { return {side, side, side}; }

  [[nodiscard]] Index size() const { return saturating_product(saturating_product(nx, ny), nz); }
  [[nodiscard]] Index stencil_size() const { return nz > 1 ? 7 : 5; }
  [[nodiscard]] Index point_at(Index x, Index y, Index z) const { return (z * ny + y) * nx + x; }
  [[nodiscard]] std::array<Index, 3> place_of(Index point) const {
    return {point % nx, point / nx % ny, point / nx / ny};
  }

  /// Visits the points within `along_axis` steps along each axis and `in_all` steps in all, the
  /// point itself among them, in ascending order.
  template <class Visit>
  void for_each_near(Index point, Index along_axis, Index in_all, const Visit& visit) const {
    const auto [x, y, z] = place_of(point);
    const auto first = [&](Index at) { return std::max<Index>(at - along_axis, 0); };
    for (Index k = first(z); k < std::min(z + along_axis + 1, nz); ++k) {
      for (Index j = first(y); j < std::min(y + along_axis + 1, ny); ++j) {
        const Index left = std::min(along_axis, in_all - std::abs(j - y) - std::abs(k - z));
        for (Index i = std::max<Index>(x - left, 0); i < std::min(x + left + 1, nx); ++i) {
          visit(point_at(i, j, k));
        }
      }
    }
  }

  template <class Visit>
  void for_each_in_stencil(Index point, const Visit& visit) const {
    for_each_near(point, 1, 1, visit);
  }
};

/// Sorts what one row added after `first`, and drops its repeated columns.
inline void merge_duplicates(Places& places, Index first) {
  const auto row = std::ranges::subrange(places.begin() + first, places.end());
  std::ranges::sort(row, {}, &detail::EntryList::Place::column);
  places.erase(std::ranges::unique(row, {}, &detail::EntryList::Place::column).begin(),
               places.end());
}

}  // namespace longstride::generators
