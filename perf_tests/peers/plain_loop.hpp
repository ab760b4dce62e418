#pragma once

#include "peers/peers.hpp"

namespace longstride::peers {

/// C = A B for one column of B, as the parallel loop that a Kokkos user would write for the host.
template <class T>
Call plain_loop_gemm(const Gemm<T>& product) {
  using Range = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<Index>>;
  const T* a = product.a.data;
  const T* x = product.b.data;
  T* y = product.c.data;
  const Index m = product.a.rows;
  const Index k = product.a.columns;
  const auto dot = [=] {
    Kokkos::parallel_reduce(Range(0, k), [=](Index l, T& sum) { sum += a[l] * x[l]; }, *y);
  };
  const auto along_rows = [=] {
    Kokkos::parallel_for(Range(0, m), [=](Index i) {
      T sum{};
      for (Index l = 0; l < k; ++l) sum += a[i * k + l] * x[l];
      y[i] = sum;
    });
  };
  // Blocks of rows that stay in the cache, and at least one for each thread.
  const Index blocks = detail::round_up(detail::ceil_div(m, 2048),
                                        Kokkos::DefaultHostExecutionSpace().concurrency());
  const auto down_columns = [=] {
    Kokkos::parallel_for(Range(0, blocks), [=](Index block) {
      const Index begin = m * block / blocks;
      const Index end = m * (block + 1) / blocks;
      for (Index i = begin; i < end; ++i) y[i] = T{};
      for (Index l = 0; l < k; ++l) {
        const T factor = x[l];
        for (Index i = begin; i < end; ++i) y[i] += a[l * m + i] * factor;
      }
    });
  };
  if (m == 1) return dot;
  if (product.a.row_major) return along_rows;
  return down_columns;
}

}  // namespace longstride::peers
