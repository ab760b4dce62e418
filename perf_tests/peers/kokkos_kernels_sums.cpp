#include "peers/kokkos_kernels.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_nrm2.hpp>
#include <KokkosSparse_spadd.hpp>

#include "peers/krylov_peers.hpp"

#if KOKKOSKERNELS_VERSION < 40600
namespace spadd = KokkosSparse::Experimental;
#else
namespace spadd = KokkosSparse;
#endif

namespace longstride::peers {

VectorKernels kokkos_kernels_vector_kernels(Index length) {
  using Output = Matrix::values_view;
  using Input = Output::const_type;
  return {[=](const double* x, const double* y) {
            return KokkosBlas::dot(DefaultSpace(), Input(x, length), Input(y, length));
          },
          [=](const double* x) { return KokkosBlas::nrm2(DefaultSpace(), Input(x, length)); },
          [=](double a, const double* x, double b, double* y) {
            KokkosBlas::axpby(DefaultSpace(), a, Input(x, length), b, Output(y, length));
          }};
}

Add kokkos_kernels_add(const Addition& addition) {
  return [addition] {
    const auto rows = static_cast<int>(addition.m.row_count());
    const auto columns = static_cast<int>(addition.m.column_count());
    const auto handle = std::make_shared<Handle<Matrix>>();
    handle->create_spadd_handle(true, true);
    const auto offsets = uninitialized<int>(rows + 1);
    spadd::spadd_symbolic(DefaultSpace(), handle.get(), rows, columns, addition.m.offsets(),
                          addition.m.columns(), addition.n.offsets(), addition.n.columns(),
                          offsets);
    const Index entries = handle->get_spadd_handle()->get_c_nnz();
    const Matrix sum(rows, columns, offsets, uninitialized<int>(entries),
                     uninitialized<double>(entries));
    const Call numeric = [=] {
      const auto& [alpha, m, beta, n] = addition;
      spadd::spadd_numeric(DefaultSpace(), handle.get(), rows, columns, m.offsets(), m.columns(),
                           m.values(), alpha, n.offsets(), n.columns(), n.values(), beta,
                           sum.offsets(), sum.columns(), sum.values());
    };
    numeric();
    return Sum{sum, numeric};
  };
}

}  // namespace longstride::peers
