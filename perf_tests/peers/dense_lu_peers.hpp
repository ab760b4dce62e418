#pragma once

#include "peers/peers.hpp"

// Batched LU and inverses of other libraries, in double.
namespace longstride::peers {

using Blocks =
    Kokkos::View<double***, Kokkos::LayoutStride, Kokkos::DefaultExecutionSpace::memory_space>;

/// `factors` holds the matrices, and becomes L and U as LAPACK stores them. With `inverses`, those
/// are the result, and the other two are only room. For LAPACK they are `factors` itself.
struct BatchedLu {
  Blocks factors;
  Kokkos::View<int**, Kokkos::LayoutRight> swaps;
  Blocks inverses;

  [[nodiscard]] int count() const { return factors.extent_int(0); }
  [[nodiscard]] int width() const { return factors.extent_int(1); }
  [[nodiscard]] bool inverts() const { return inverses.data() != nullptr; }
};

/// These take packed column-major matrices, and count swaps from 1. `is_direct` chooses matinv,
/// which serves widths to 32, over getrf and getri.
Call cublas_lu(const BatchedLu& batch, bool is_direct);
Call lapack_lu(const BatchedLu& batch);

/// SerialGetrf and SerialGetrs take any layout, and count swaps from 0.
Call kokkos_kernels_lu(const BatchedLu& batch);

}  // namespace longstride::peers
