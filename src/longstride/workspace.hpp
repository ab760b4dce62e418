#pragma once

#include <string_view>

#include <longstride/core/buffer.hpp>

namespace longstride {
namespace detail {

struct GemmBuffers {
  std::string_view memory_space;
  Buffer panels;
  Buffer partial_sums;
  Buffer result;
};

}  // namespace detail

/// Memory that gemm keeps between calls. It grows to the largest need, and serves one call at a
/// time. Like a View, it must be gone before Kokkos is finalized.
class Workspace {
 public:
  /// For the library.
  detail::GemmBuffers& buffers_in(std::string_view memory_space) {
    if (buffers_.memory_space != memory_space) buffers_ = {memory_space, {}, {}, {}};
    return buffers_;
  }

 private:
  detail::GemmBuffers buffers_;
};

}  // namespace longstride
