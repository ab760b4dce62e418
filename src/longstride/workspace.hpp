#pragma once

#include <memory>

#include <longstride/core/buffer_pool.hpp>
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

/// Working memory that is kept between calls. It grows to the largest need, starts afresh when it
/// meets another device, and serves one call at a time. Like a View, it must be gone before Kokkos
/// is finalized.
///
///     ls::Workspace workspace;
///     for (int step = 0; step < steps; ++step) ls::gemm(exec, 1, a, b, 1, c, workspace);
class Workspace {
 public:
  /// For the library.
  detail::GemmBuffers& buffers_in(const detail::Home& home) {
    if (buffers_.home != home) {
      buffers_ = {home, {}, {}, {}};
      pool_.reset();
    }
    return buffers_;
  }

  /// For the library.
  detail::PoolLink pool_in(const detail::Home& home) {
    buffers_in(home);
    if (!pool_) pool_ = std::make_shared<detail::BufferPool>();
    return pool_;
  }

 private:
  detail::GemmBuffers buffers_;
  std::shared_ptr<detail::BufferPool> pool_;
};

}  // namespace longstride
