#pragma once

#include <longstride/core/buffer.hpp>
#include <longstride/core/home.hpp>

namespace longstride {
namespace detail {

struct GemmBuffers {
  Home home;
  Buffer panels;
  Buffer partial_sums;
  Buffer result;
};

}  // namespace detail

/// Memory that gemm keeps between calls. It grows to the largest need, starts afresh when it meets
/// another device, and serves one call at a time. Like a View, it must be gone before Kokkos is
/// finalized.
///
///     ls::Workspace workspace;
///     for (int step = 0; step < steps; ++step) ls::gemm(exec, 1, a, b, 1, c, workspace);
class Workspace {
 public:
  /// For the library.
  detail::GemmBuffers& buffers_in(const detail::Home& home) {
    if (buffers_.home != home) buffers_ = {home, {}, {}, {}};
    return buffers_;
  }

 private:
  detail::GemmBuffers buffers_;
};

}  // namespace longstride
