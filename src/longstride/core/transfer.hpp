#pragma once

// Contiguous moves between the host and the memory of an execution space.

#include <Kokkos_Core.hpp>
#include <cstring>

#include <longstride/core/spaces.hpp>

namespace longstride::detail {

/// Queues a copy on the copy engine of a device.
template <class ToSpace, class FromSpace, class Exec>
void transfer(const Exec& exec, void* to, const void* from, Index bytes) {
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  const auto size = static_cast<std::size_t>(bytes);
  Kokkos::deep_copy(
      exec, Kokkos::View<char*, ToSpace, Unmanaged>(static_cast<char*>(to), size),
      Kokkos::View<const char*, FromSpace, Unmanaged>(static_cast<const char*>(from), size));
}

/// Copies `count` values and waits for them.
template <class ToSpace, class FromSpace, class Exec, class T>
void transfer_and_wait(const Exec& exec, T* to, const T* from, Index count) {
  if (count == 0) return;
  if constexpr (runs_on_host<Exec>) {
    exec.fence("longstride::transfer");
    std::memcpy(to, from, static_cast<std::size_t>(count) * sizeof(T));
  } else {
    transfer<ToSpace, FromSpace>(exec, to, from, count * bytes_of<T>);
    exec.fence("longstride::transfer");
  }
}

template <class Exec, class T>
void download(const Exec& exec, T* host, const T* device, Index count) {
  transfer_and_wait<Kokkos::HostSpace, typename Exec::memory_space>(exec, host, device, count);
}

template <class Exec, class T>
void upload(const Exec& exec, T* device, const T* host, Index count) {
  transfer_and_wait<typename Exec::memory_space, Kokkos::HostSpace>(exec, device, host, count);
}

template <class Exec, class T>
T download_one(const Exec& exec, const T* device) {
  T value{};
  download(exec, &value, device, 1);
  return value;
}

}  // namespace longstride::detail
