#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <longstride/elementwise/bytes.hpp>

namespace longstride::detail::copy {

/// Where one side of a copy lies, seen from the execution space that makes the copy.
enum class Residence : std::uint8_t {
  local,
  pinned_host,  ///< Host memory that the device can reach.
  paged_host,   ///< Host memory that it cannot.
};

struct Side {
  Array array;
  Residence residence;
};

/// Checks a copy and takes it through a temporary, staging buffers or the copy engine if needed.
/// `convert` is null if the elements move as bytes. `if_overlapping`, if given, replaces the
/// temporary. At most one side is paged host memory.
template <class Exec>
void route_copy(const Exec& exec, const Side& output, const Side& input,
                ElementKernel<Exec> convert, ElementKernel<Exec> if_overlapping = nullptr);

/// The same for an output that only the host can assign to. Waits for `exec`.
template <class Exec>
void download_and_assign(const Exec& exec, const Array& output, const Side& input,
                         ElementKernel<Kokkos::DefaultHostExecutionSpace> assign);

}  // namespace longstride::detail::copy
