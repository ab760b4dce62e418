#pragma once

#include <Kokkos_Core.hpp>
#include <exception>

#include <longstride/arch/device.hpp>
#include <longstride/core/buffer.hpp>
#include <longstride/core/home.hpp>
#include <longstride/core/host_memory.hpp>
#include <longstride/core/pool.hpp>
#include <longstride/core/spaces.hpp>

namespace longstride::detail {

template <class Exec>
Home home_of(const Exec& exec) {
  return {Exec::memory_space::name(), arch::device_of(exec)};
}

template <class Space, class Exec>
Index available_memory(const Exec& exec) {
  constexpr bool on_host = runs_on_host<typename Space::execution_space>;
  return memory_override_or(on_host ? available_host_memory() : arch::free_device_memory(exec));
}

/// Throws MemoryError if `bytes` will not fit. Linux grants more than it has and kills the process
/// on first use, so a successful allocation proves nothing. Small requests are not worth asking.
template <class Space, class Exec>
void require_memory(const char* what, const Exec& exec, Index bytes) {
  if (bytes < (Index{1} << 24)) return;
  Index available = available_memory<Space>(exec);
  if (bytes > available && library_pool()->release() > 0) available = available_memory<Space>(exec);
  if (bytes > available) throw_out_of_memory(what, Space::name(), bytes, available);
}

/// Returns allocation(). If Kokkos cannot allocate even with the library's pool emptied, that
/// becomes a MemoryError.
template <class Space, class Exec, class Allocation>
auto guard_allocation(const char* label, const Exec& exec, Index bytes,
                      const Allocation& allocation) {
  if (std::is_same_v<Space, Kokkos::HostSpace> || bytes == largest_index) {
    require_memory<Space>(label, exec, bytes);
  }
  for (bool is_last_try = false;; is_last_try = true) {
    try {
      return allocation();
    } catch (const std::exception&) {
      if (is_last_try || library_pool()->release() == 0)
        throw_out_of_memory(label, Space::name(), bytes, available_memory<Space>(exec));
    }
  }
}

template <class Space>
void deallocate(const char* label, void* data, Index bytes) {
  Space().deallocate(label, data, static_cast<std::size_t>(bytes));
}

/// A memory space frees from Kokkos' default device, and need not wait for any other, nor always
/// for that one.
template <class Space>
void wait_and_deallocate(const char* label, void* data, Index bytes) {
  Kokkos::fence(label);
  deallocate<Space>(label, data, bytes);
}

/// `label` must outlive the buffer. Freeing it waits for the kernels that use it.
template <class Space, class Exec>
Buffer allocate_in(const char* label, const Exec& exec, Index bytes) {
  if (bytes == 0) return {};
  void* data = guard_allocation<Space>(label, exec, bytes, [&] {
    return Space().allocate(exec, label, static_cast<std::size_t>(bytes));
  });
  if constexpr (!runs_on_host<Exec>) {
    if (arch::freeing_overtakes_kernels || home_of(exec) != home_of(Exec())) {
      return {data, {wait_and_deallocate<Space>, label, bytes}};
    }
  }
  return {data, {deallocate<Space>, label, bytes}};
}

/// Room for `count` values of T in the memory of `exec`.
template <class T = std::byte, class Exec>
Buffer allocate(const char* label, const Exec& exec, Index count) {
  return allocate_in<typename Exec::memory_space>(label, exec,
                                                  saturating_product(count, bytes_of<T>));
}

/// An uninitialized rank-1 View.
template <class View, class Exec>
View allocate_view(const char* label, const Exec& exec, Index count) {
  using Space = typename View::memory_space;
  const Index bytes = saturating_product(count, bytes_of<typename View::value_type>);
  return guard_allocation<Space>(label, exec, bytes, [&] {
    const auto size = static_cast<std::size_t>(count);
    if constexpr (std::is_same_v<Space, typename Exec::memory_space>) {
      return View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)), size);
    } else {
      return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), size);
    }
  });
}

}  // namespace longstride::detail
