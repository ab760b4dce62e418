#include <algorithm>

#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>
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

Recipe spaced_rows(Index row_count, Index degree, Index spacing) {
  if (saturating_product(degree, spacing) == detail::largest_index) {
    throw Error(detail::message("generate", degree, " columns that are ", spacing,
                                " apart do not fit 64 bits"));
  }
  return {row_count, degree * spacing, row_count, degree, [=](Index row, Places& places) {
            for (Index i = 0; i < degree; ++i) places.push_back({row, row % spacing + i * spacing});
          }};
}

}  // namespace longstride::generators
