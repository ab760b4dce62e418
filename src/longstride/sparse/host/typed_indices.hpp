#pragma once

#include <longstride/core/index_array.hpp>

namespace longstride::detail {

/// Returns body(pointer to the indices as unsigned integers), so that its loops can be vectorized.
template <class Body>
auto with_typed_indices(IndexArray indices, const Body& body) {
  return indices.wide ? body(static_cast<const std::uint64_t*>(indices.data))
                      : body(static_cast<const std::uint32_t*>(indices.data));
}

}  // namespace longstride::detail
