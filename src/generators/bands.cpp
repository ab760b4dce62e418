#include <algorithm>

#include "generators/recipes.hpp"

namespace longstride::generators {

Recipe banded_blocks(Index block_count, Index block_size, Index reach) {
  const Index width = reach < block_size / 2 ? 2 * reach + 1 : block_size;
  return by_rows(saturating_product(block_count, block_size), width,
                 [=](Index row, Places& places) {
                   const Index above = row % block_size;
                   const Index last = row + std::min(reach, block_size - 1 - above);
                   for (Index column = row - std::min(reach, above); column <= last; ++column)
                     places.push_back({row, column});
                 });
}

Recipe arrow(Index size, bool has_full_column) {
  return by_rows(size, has_full_column ? 3 : 2, [=](Index row, Places& places) {
    places.push_back({row, row});
    if (row == size - 1) return;
    places.push_back({size - 1, row});
    if (has_full_column) places.push_back({row, size - 1});
  });
}

}  // namespace longstride::generators
