#pragma once

// One host thread's part of a product: the loops over cache blocks around the micro-kernels.

#include <longstride/gemm/host/blocking.hpp>

namespace longstride::detail::gemm {

struct HostTask {
  const HostKernels& kernels;
  const Blocking& blocking;
  Product product;
  Span rows;
  Span columns;
  Span k_range;
  std::byte* room;  ///< Of blocking.bytes() bytes.
};

void multiply_blocks(const HostTask& task);

}  // namespace longstride::detail::gemm
