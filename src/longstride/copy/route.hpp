#pragma once

#include <cstdint>

#include <longstride/elementwise/bytes.hpp>

namespace longstride::detail {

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
/// `convert` is null if the element types are the same. At most one side is paged host memory.
template <class Exec>
void route_copy(const Exec& exec, const Side& output, const Side& input,
                ElementKernel<Exec> convert);

}  // namespace longstride::detail
