#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/arch/spaces.hpp>
#include <longstride/core/host_executor.hpp>

namespace longstride::detail {

template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

#ifdef KOKKOS_ENABLE_HPX
inline constexpr bool host_kernels_are_queued = true;
#else
inline constexpr bool host_kernels_are_queued = false;
#endif

/// A number that no other live instance has, or 0 if its kernels end before their launch returns.
/// Kokkos waits for an instance's kernels when it destroys it, before the number is used again.
template <class Exec>
std::uint32_t instance_of([[maybe_unused]] const Exec& exec) {
  if constexpr (runs_on_host<Exec> && !host_kernels_are_queued) {
    return 0;
  } else {
    return Kokkos::Tools::Experimental::device_id(exec);
  }
}

/// Lets the calling thread read what earlier kernels of a host instance wrote.
template <class Exec>
void await_host_kernels([[maybe_unused]] const char* label, [[maybe_unused]] const Exec& exec) {
  if constexpr (host_kernels_are_queued) exec.fence(label);
}

template <class Exec>
class KokkosHostExecutor final : public HostExecutor {
 public:
  explicit KokkosHostExecutor(const Exec& exec) : exec_(exec) {}

  [[nodiscard]] Index concurrency() const override { return exec_.concurrency(); }

 private:
  void run_erased(const char* label, Index count,
                  const std::function<void(Index)>& task) const override {
    // Earlier kernels have finished, and waking the other threads costs more than a small task.
    if (!host_kernels_are_queued && count == 1 && !Kokkos::Tools::profileLibraryLoaded())
      return task(0);
    using Tasks = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
    Kokkos::parallel_for(label, Tasks(exec_, 0, count, Kokkos::ChunkSize(1)),
                         [&task](Index which) { task(which); });
    await_host_kernels(label, exec_);
  }

  const Exec& exec_;
};

}  // namespace longstride::detail
