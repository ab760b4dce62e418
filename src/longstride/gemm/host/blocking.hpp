#pragma once

#include <longstride/gemm/host/kernels.hpp>

namespace longstride::detail::gemm {

/// How one thread walks its part of a product, after Goto and van de Geijn, with the names of BLIS.
/// From the outside in, its loops take NC columns, a band of rows, KC steps of k, and MC of the
/// band's rows. The micro-kernel then takes MR x NR elements of C.
struct Blocking {
  bool uses_dots = false;
  bool packs_a = false;
  bool packs_b = false;
  /// The sums of a band gather in a buffer, and reach C at their end.
  bool buffers_c = false;
  Index nc = 0;
  Index band = 0;
  Index kc = 0;
  Index mc = 0;

  /// The room for each of those, in whole cache lines.
  Index a_bytes = 0;
  Index b_bytes = 0;
  Index c_bytes = 0;
  /// A rough time on one core.
  double cycles = 0;

  [[nodiscard]] Index bytes() const { return a_bytes + b_bytes + c_bytes; }
};

/// The quicker of outer and dot products, for a part of `product` with m x n x k steps.
Blocking choose_blocking(const HostKernels& kernels, const Product& product, Index m, Index n,
                         Index k);

/// The blocking of a whole product, which becomes its transpose if that is quicker.
Blocking orient(const HostKernels& kernels, Product& product);

}  // namespace longstride::detail::gemm
