#pragma once

// Every launch over a range of indices, with what the versions of Kokkos need around it.

#include <Kokkos_Core.hpp>
#include <mutex>
#include <string>
#include <utility>

#include <longstride/arch/device.hpp>
#include <longstride/arch/launch.hpp>
#include <longstride/core/geometry.hpp>
#include <longstride/core/instance_lock.hpp>
#include <longstride/core/spaces.hpp>

namespace longstride::detail {

template <class Exec, class... Traits>
using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, arch::ByArgument, Traits...>;

/// For launches whose own time counts. At each, Kokkos tries every block size up to the bound, and
/// mostly takes this one. A bound also changes a kernel's registers, so it is not the default.
using SmallBlocks = Kokkos::LaunchBounds<128>;

/// Kokkos 4.5 counts the threads of a launch in 32 bits, and so do some devices.
inline constexpr Index longest_device_range = Index{1} << 30;

/// A larger functor may not fit a kernel's arguments, and then passes through the instance's
/// memory.
inline constexpr std::size_t largest_argument_bytes = 3072;

/// Calls functor(i) for each i in [0, count), with a thread for each on a device.
template <class Bounds = Kokkos::LaunchBounds<>, class Exec, class Functor>
void launch_range(const std::string& label, const Exec& exec, Index count, const Functor& functor) {
  if constexpr (runs_on_host<Exec>) {
    Kokkos::parallel_for(label, Range<Exec>(exec, 0, count), functor);
  } else {
    std::unique_lock<std::mutex> lock;
    if constexpr (sizeof(Functor) > largest_argument_bytes) lock = lock_instance(instance_of(exec));
    for_each_tile({0, count}, longest_device_range, [&](Span part) {
      arch::guard_first_launch(arch::device_of(exec), [&] {
        Kokkos::parallel_for(label, Range<Exec, Bounds>(exec, part.begin, part.end), functor);
      });
    });
  }
}

/// Calls launch(), a reduction or a scan. On a device those of one instance share its scratch
/// memory, so they take turns. Their grids are bounded, whatever the count.
template <class Exec, class Launch>
void launch_collective([[maybe_unused]] const Exec& exec, [[maybe_unused]] Index count,
                       const Launch& launch) {
  if constexpr (runs_on_host<Exec>) {
    launch();
  } else {
    const auto lock = lock_instance(instance_of(exec));
    // Kokkos may skip the kernel of an empty range, which then must not count as launched.
    arch::guard_first_launch(count > 0 ? arch::device_of(exec) : arch::no_device, launch);
  }
}

template <class Exec, class Functor, class Result>
void reduce_range(const std::string& label, const Exec& exec, Index count, const Functor& functor,
                  Result&& result) {
  launch_collective(exec, count, [&] {
    Kokkos::parallel_reduce(label, Range<Exec>(exec, 0, count), functor,
                            std::forward<Result>(result));
  });
}

/// With a total, it waits.
template <class Exec, class Functor, class... Total>
void scan_range(const std::string& label, const Exec& exec, Index count, const Functor& functor,
                Total&... total) {
  launch_collective(exec, count, [&] {
    Kokkos::parallel_scan(label, Range<Exec>(exec, 0, count), functor, total...);
  });
}

}  // namespace longstride::detail
