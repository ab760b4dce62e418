// The patterns of unstructured meshes.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "generators/random.hpp"
#include "generators/recipes.hpp"

namespace longstride::generators {
namespace {

using Point = std::array<double, 3>;

/// A cube of unit cells with equally many random points, numbered cell by cell.
struct PointCloud {
  Index side;
  Index in_cell;

  [[nodiscard]] std::array<Index, 3> cell_of(Index point) const {
    const Index cell = point / in_cell;
    return {cell % side, cell / side % side, cell / side / side};
  }

  [[nodiscard]] Point operator[](Index point) const {
    Random random(point);
    const auto [x, y, z] = cell_of(point);
    return {static_cast<double>(x) + random.fraction(), static_cast<double>(y) + random.fraction(),
            static_cast<double>(z) + random.fraction()};
  }

  /// Itself too. The radius is at most a cell's side.
  template <class Visit>
  void for_each_within(double radius, Index point, const Visit& visit) const {
    const Point centre = (*this)[point];
    const auto [x, y, z] = cell_of(point);
    for (Index k = std::max<Index>(z - 1, 0); k < std::min(z + 2, side); ++k) {
      for (Index j = std::max<Index>(y - 1, 0); j < std::min(y + 2, side); ++j) {
        const Index line = (k * side + j) * side;
        for (Index other = (line + std::max<Index>(x - 1, 0)) * in_cell;
             other < (line + std::min(x + 2, side)) * in_cell; ++other) {
          const Point near = (*this)[other];
          double square = 0;
          for (int axis = 0; axis < 3; ++axis) square += std::pow(near[axis] - centre[axis], 2);
          if (square <= radius * radius) visit(other);
        }
      }
    }
  }
};

}  // namespace

Recipe mesh(Index points, Index neighbours, Index unknowns, bool is_shuffled) {
  constexpr double ball = 4 * std::numbers::pi / 3;
  const double in_ball = static_cast<double>(std::min(neighbours, points)) / ball;
  const double in_cell = std::ceil(in_ball);
  const PointCloud cloud{
      std::max<Index>(std::llround(std::cbrt(static_cast<double>(points) / in_cell)), 1),
      static_cast<Index>(in_cell)};
  const Index count =
      saturating_product(saturating_product(cloud.side * cloud.side, cloud.side), cloud.in_cell);
  const Index size = saturating_product(count, unknowns);
  const double radius = std::cbrt(in_ball / in_cell);
  return {size, size, count,
          saturating_product(detail::saturating_sum(std::min(neighbours, points), 1),
                             saturating_product(unknowns, unknowns)),
          [=](Index point, Places& places) {
            const auto first_unknown = [&](Index of) {
              return (is_shuffled ? shuffled(of, count) : of) * unknowns;
            };
            const Index row = first_unknown(point);
            cloud.for_each_within(radius, point, [&](Index other) {
              const Index column = first_unknown(other);
              for (Index i = 0; i < unknowns * unknowns; ++i)
                places.push_back({row + i / unknowns, column + i % unknowns});
            });
          }};
}

}  // namespace longstride::generators
