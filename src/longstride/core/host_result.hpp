#pragma once

#include <longstride/core/borrow.hpp>

namespace longstride::detail {

/// A value that a kernel writes and the host reads after a wait. A device writes it straight to
/// pinned memory, which saves a copy's latency.
template <class T>
class HostResult {
 public:
  HostResult() = default;

  template <class Exec>
  explicit HostResult([[maybe_unused]] const Exec& exec) {
    if constexpr (!runs_on_host<Exec>) {
      pinned_ = borrow_in<Kokkos::SharedHostPinnedSpace>(library_pool(), "longstride::result", exec,
                                                         bytes_of<T>);
    }
  }

  [[nodiscard]] T* data() { return pinned_.data() != nullptr ? pinned_.data<T>() : &own_; }

 private:
  T own_{};
  Lease pinned_;
};

}  // namespace longstride::detail
