#pragma once

#include <memory>
#include <utility>

#include <longstride/core/pool.hpp>

namespace longstride {

/// Frees the working memory that calls have left in the library's pool, and returns its bytes.
/// Freeing waits for every instance. Any thread may call it at any time.
///
///     ls::release_memory();  // before another library takes all of the device's memory
inline Index release_memory() { return detail::library_pool()->release(); }

/// Working memory for calls that need more than the 256 MiB that the library's pool keeps. It grows
/// to the largest need of each instance that uses it, and any number of threads and instances may
/// share it. Like a View, it must be gone before Kokkos is finalized.
///
///     ls::Workspace workspace;
///     for (int step = 0; step < steps; ++step) ls::gemm(exec, 1, a, b, 1, c, workspace);
class Workspace {
 public:
  Workspace() = default;
  /// Takes the memory of `other`, which starts afresh.
  Workspace(Workspace&& other) noexcept { pool_.swap(other.pool_); }
  /// Frees this workspace's memory, and takes that of `other`, which starts afresh.
  Workspace& operator=(Workspace&& other) noexcept {
    Workspace taken(std::move(other));
    pool_.swap(taken.pool_);
    return *this;
  }
  ~Workspace() = default;

  /// For the library.
  [[nodiscard]] const detail::SharedPool& pool() const { return pool_; }

 private:
  detail::SharedPool pool_ = std::make_shared<detail::Pool>();
};

}  // namespace longstride
