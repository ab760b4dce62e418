#include "peers/kokkos_kernels.hpp"

#include <KokkosBlas3_gemm.hpp>

namespace longstride::peers {

Call kokkos_kernels_gemm(const Gemm<double>& product) {
  return [p = product.column_major()] {
    const auto operation = [](const Dense<double>& m) { return m.row_major ? "T" : "N"; };
    const auto view = [](const Dense<double>& m) {
      const Dense<double> stored = m.stored();
      return Kokkos::View<double**, Kokkos::LayoutLeft>(stored.data, stored.rows, stored.columns);
    };
    KokkosBlas::gemm(operation(p.a), operation(p.b), 1.0, view(p.a), view(p.b),
                     p.accumulates ? 1.0 : 0.0, view(p.c));
  };
}

}  // namespace longstride::peers
