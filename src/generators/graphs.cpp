// Patterns that are drawn at random.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "generators/random.hpp"
#include "generators/recipes.hpp"

namespace longstride::generators {
namespace {

Index random_near(Random& random, Index vertex, Index reach, Index size) {
  const Index first = std::max<Index>(vertex - reach, 0);
  return first + random.below(std::min(vertex + reach + 1, size) - first);
}

}  // namespace

Recipe random_rows(Index row_count, Index column_count, Index degree) {
  return {row_count, column_count, row_count, degree, [=](Index row, Places& places) {
            Random random(row);
            for (Index i = 0; i < degree; ++i) places.push_back({row, random.below(column_count)});
          }};
}

Recipe scattered_entries(Index size, Index count) {
  return {size, size, count, 1, [=](Index entry, Places& places) {
            Random random(entry);
            places.push_back({random.below(size), random.below(size)});
          }};
}

Recipe rmat(Index scale) {
  const Index size = scale < 63 ? Index{1} << scale : detail::largest_index;
  return {size, size, saturating_product(8, size), 2, [=](Index edge, Places& places) {
            Random random(edge);
            Index row = 0;
            Index column = 0;
            for (Index bit = 0; bit < scale; ++bit) {
              const double draw = random.fraction();
              const Index quadrant = draw < 0.57 ? 0 : draw < 0.76 ? 1 : draw < 0.95 ? 2 : 3;
              row = 2 * row + quadrant / 2;
              column = 2 * column + quadrant % 2;
            }
            link_both_ways(places, row, column);
          }};
}

Recipe cliques(Index size) {
  return {size, size, size / 5, 500, [=](Index clique, Places& places) {
            Random random(clique);
            const double radius = std::sqrt(-2 * std::log(1 - random.fraction()));
            const double normal = radius * std::cos(2 * std::numbers::pi * random.fraction());
            const Index count =
                std::min({Index{300}, size, 2 + static_cast<Index>(std::exp(2.2 + 0.9 * normal))});
            Index next = random.below(size - count + 1);
            std::vector<Index> members(static_cast<std::size_t>(count));
            for (Index& member : members) {
              member = random.below(50) == 0 ? random.below(size) : next;
              ++next;
            }
            for (const Index row : members) {
              for (const Index column : members) places.push_back({row, column});
            }
          }};
}

Recipe tree(Index size) {
  return by_rows(size, 3, [](Index vertex, Places& places) {
    places.push_back({vertex, vertex});
    if (vertex > 0) link_both_ways(places, vertex, Random(vertex).below(vertex));
  });
}

Recipe circuit(Index size) {
  constexpr Index hubs = 16;
  return by_rows(size, 6, [=](Index node, Places& places) {
    Random random(node);
    places.push_back({node, node});
    for (int link = 0; link < 2; ++link)
      link_both_ways(places, node, random_near(random, node, 500, size));
    if (random.below(20) == 0) link_both_ways(places, node, random.below(hubs) * (size / hubs));
  });
}

Recipe roads(Index size) {
  return by_rows(size, 3, [=](Index crossing, Places& places) {
    Random random(crossing);
    for (Index left = 1 + random.below(3); left > 0; --left)
      places.push_back({crossing, random_near(random, crossing, 100, size)});
  });
}

}  // namespace longstride::generators
