#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include <longstride/core/array.hpp>
#include "support/testing.hpp"

namespace longstride::tests {

/// Where the elements of an array lie among cells that have guards around and between them.
struct Placement {
  static constexpr Index guard_cells = 40;

  /// The dimensions come in a random order, and some are padded or strided.
  static Placement random(Random& random, const std::vector<Index>& extents) {
    std::vector<std::size_t> order(extents.size());
    std::iota(order.begin(), order.end(), 0);
    for (Index i = std::ssize(order); i > 1; --i) std::swap(order[i - 1], order[random.below(i)]);
    Placement placement{extents, extents, guard_cells + one_of<Index>(random, {0, 8, 1, 3})};
    Index stride = one_of<Index>(random, {1, 1, 1, 2, 3});
    for (const std::size_t d : order) {
      placement.strides[d] = stride;
      stride = stride * std::max<Index>(extents[d], 1) + one_of<Index>(random, {0, 0, 1, 4});
    }
    return placement;
  }

  [[nodiscard]] Index size() const {
    return std::reduce(extents.begin(), extents.end(), Index{1}, std::multiplies());
  }
  [[nodiscard]] Index cell_count() const {
    return (size() == 0 ? first : cell(size() - 1)) + 1 + guard_cells;
  }

  /// Elements are numbered with the first index fastest.
  [[nodiscard]] Index cell(Index element) const {
    Index place = first;
    for (std::size_t d = 0; d < extents.size(); element /= extents[d++])
      place += element % extents[d] * strides[d];
    return place;
  }

  [[nodiscard]] detail::Array array_at(void* cells, Index element_bytes) const {
    detail::Array array{static_cast<std::byte*>(cells) + first * element_bytes, element_bytes,
                        static_cast<int>(extents.size())};
    for (int d = 0; d < array.rank; ++d) {
      array.extent[d] = extents[d];
      array.stride[d] = extents[d] > 1 ? strides[d] * element_bytes : 0;
    }
    return array;
  }

  std::vector<Index> extents;
  std::vector<Index> strides;
  Index first = guard_cells;
};

}  // namespace longstride::tests
