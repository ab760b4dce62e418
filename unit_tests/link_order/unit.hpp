#pragma once

#include <longstride/selection.hpp>

namespace longstride::tests {

using Half = Kokkos::Experimental::half_t;

template <class Input, class Output>
struct Operands {
  Kokkos::View<Input**, Kokkos::LayoutLeft> a;
  Kokkos::View<Input**, Kokkos::LayoutLeft> b;
  Kokkos::View<Output**, Kokkos::LayoutLeft> c;
  Selection<> chosen;
};

/// C[:, chosen] = A B[:, chosen], for each set of types.
struct Unit {
  void (*in_double)(const Operands<double, double>&);
  void (*in_half)(const Operands<Half, float>&);
};

Unit idle();
Unit busy();

}  // namespace longstride::tests
