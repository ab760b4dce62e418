#pragma once

#include <algorithm>

#include <longstride/core/array.hpp>
#include <longstride/core/geometry.hpp>

namespace longstride::detail::copy {

/// Cuts an array into subarrays of at most `capacity` elements, in the order of its memory.
class Subarrays {
 public:
  Subarrays(const Array& array, Index capacity) : extent_(array.extent) {
    const auto order = array.dimensions_by_stride();
    for (int d = 0; d < array.rank; ++d) {
      side_[order[d]] = std::clamp<Index>(capacity, 1, extent_[order[d]]);
      capacity /= extent_[order[d]];
      count_ *= ceil_div(extent_[order[d]], side_[order[d]]);
    }
  }

  [[nodiscard]] Index count() const { return count_; }

  /// Subarray `which` of any array with the same extents.
  [[nodiscard]] Array cut(Array array, Index which) const {
    for (int d = 0; d < array.rank; ++d) {
      const Index subarrays = ceil_div(extent_[d], side_[d]);
      const Span span = tile(extent_[d], side_[d], which % subarrays);
      which /= subarrays;
      array.data += span.begin * array.stride[d];
      array.extent[d] = span.size();
    }
    return array;
  }

 private:
  std::array<Index, largest_rank> extent_;
  std::array<Index, largest_rank> side_{};
  Index count_ = 1;
};

}  // namespace longstride::detail::copy
