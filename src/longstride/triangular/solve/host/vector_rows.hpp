#pragma once

#include <cstddef>
#include <cstdint>

#include <longstride/core/geometry.hpp>

namespace longstride::detail::triangular {

/// A real triangle with narrow indices, and b and x with the elements of a row side by side.
struct VectorRows {
  const std::uint32_t* offsets;
  const std::uint32_t* keys;
  const std::uint32_t* rows;
  const void* values;
  const void* diagonal;
  const std::byte* b;
  Index b_stride;
  std::byte* x;
  Index x_stride;
};

/// Solves for Width columns with the processor's widest vectors.
template <class Real, class Stored, int Width>
void solve_in_vectors(const VectorRows& system, Span positions);

}  // namespace longstride::detail::triangular
