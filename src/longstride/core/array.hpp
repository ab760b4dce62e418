#pragma once

#include <array>
#include <cstddef>
#include <string>

#include <longstride/base/index.hpp>

namespace longstride::detail {

inline constexpr int largest_rank = 8;

/// A View without its types: what kernels see. Strides are in bytes.
struct Array {
  std::byte* data = nullptr;
  Index element_bytes = 1;
  int rank = 0;
  std::array<Index, largest_rank> extent{};
  std::array<Index, largest_rank> stride{};

  [[nodiscard]] Index size() const {
    Index count = 1;
    for (int d = 0; d < rank; ++d) count = saturating_product(count, extent[d]);
    return count;
  }
  /// The dimensions from the shortest stride to the longest.
  [[nodiscard]] std::array<int, largest_rank> dimensions_by_stride() const;
  /// An array of the same extents at `storage`, without gaps and with strides in the same order.
  [[nodiscard]] Array packed_at(std::byte* storage) const;
  /// For messages, such as "3 x 4".
  [[nodiscard]] std::string shape() const;
};

/// Throws ShapeError if the array has elements but no memory, as a default-constructed View with
/// static extents has.
void require_allocated(const char* function, const char* name, const Array& array);

/// Throws ShapeError unless the extents agree.
void require_same_shape(const char* function, const Array& output, const Array& input);

}  // namespace longstride::detail
