#pragma once

// A change of layout on the host.

#include <longstride/core/host_executor.hpp>
#include <longstride/elementwise/traversal.hpp>

namespace longstride::detail::copy {

/// How elements of one type become those of another.
struct Conversion {
  Index output_bytes;
  Index input_bytes;
  /// Takes `count` elements without gaps, and writes them `stride` bytes apart.
  void (*convert)(std::byte* to, Index stride, const std::byte* from, Index count);
};

/// Copies through tiles if the two sides run fastest along different loops, and returns whether it
/// did. Without a function in `conversion`, elements move as bytes.
bool copy_in_tiles(const HostExecutor& host, Traversal traversal, const Conversion& conversion);

}  // namespace longstride::detail::copy
