#include <cblas.h>

#include "peers/peers.hpp"

namespace longstride::peers {

template <class T>
Call openblas_gemm(const Gemm<T>& product) {
  openblas_set_num_threads(Kokkos::DefaultHostExecutionSpace().concurrency());
  return [p = product.column_major()] {
    const auto call = [&p](auto* gemm, auto one, auto zero) {
      const auto operation = [](const Dense<T>& m) {
        return m.row_major ? CblasTrans : CblasNoTrans;
      };
      const auto narrow = [](Index n) { return static_cast<blasint>(n); };
      gemm(CblasColMajor, operation(p.a), operation(p.b), narrow(p.c.rows), narrow(p.c.columns),
           narrow(p.a.columns), one, p.a.data, narrow(p.a.leading()), p.b.data,
           narrow(p.b.leading()), zero, p.c.data, narrow(p.c.leading()));
    };
    if constexpr (std::is_same_v<T, float>) {
      call(cblas_sgemm, 1.0F, 0.0F);
    } else if constexpr (std::is_same_v<T, double>) {
      call(cblas_dgemm, 1.0, 0.0);
    } else {
      const T one = 1;
      const T zero = 0;
      call(cblas_zgemm, &one, &zero);
    }
  };
}

template Call openblas_gemm(const Gemm<float>&);
template Call openblas_gemm(const Gemm<double>&);
template Call openblas_gemm(const Gemm<Kokkos::complex<double>>&);

std::string openblas_version() { return openblas_get_config(); }

}  // namespace longstride::peers
