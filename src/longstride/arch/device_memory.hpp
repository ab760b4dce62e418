#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/base/index.hpp>

namespace longstride::arch {

/// Free bytes on the device of `exec`. Back ends that cannot tell report no limit.
template <class Exec>
Index free_device_memory(const Exec&) {
  return detail::largest_index;
}

#ifdef KOKKOS_ENABLE_CUDA
inline Index free_device_memory(const Kokkos::Cuda& exec) {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  const bool known = cudaSetDevice(exec.cuda_device()) == cudaSuccess &&
                     cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess;
  return known ? static_cast<Index>(free_bytes) : detail::largest_index;
}
#endif

}  // namespace longstride::arch
