#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/arch/spaces.hpp>
#include <longstride/core/host_executor.hpp>

namespace longstride::detail {

template <class Exec>
inline constexpr bool runs_on_host = std::is_same_v<typename Exec::memory_space, Kokkos::HostSpace>;

template <class Exec>
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;

template <class Exec>
class KokkosHostExecutor final : public HostExecutor {
 public:
  explicit KokkosHostExecutor(const Exec& exec) : exec_(exec) {}

  [[nodiscard]] Index concurrency() const override { return exec_.concurrency(); }

 private:
  void run_erased(const char* label, Index count,
                  const std::function<void(Index)>& task) const override {
#ifndef KOKKOS_ENABLE_HPX
    // Earlier kernels have finished, and waking the other threads costs more than a small task.
    if (count == 1 && !Kokkos::Tools::profileLibraryLoaded()) return task(0);
#endif
    Kokkos::parallel_for(label, Range<Exec>(exec_, 0, count, Kokkos::ChunkSize(1)),
                         [&task](Index which) { task(which); });
#ifdef KOKKOS_ENABLE_HPX
    exec_.fence(label);
#endif
  }

  const Exec& exec_;
};

}  // namespace longstride::detail
