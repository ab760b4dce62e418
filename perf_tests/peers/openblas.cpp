#include <cblas.h>

#include <vector>

#include "peers/dense_lu_peers.hpp"

extern "C" {
void dgetrf_(const int* rows, const int* columns, double* a, const int* leading, int* swaps,
             int* info);
void dgetri_(const int* width, double* a, const int* leading, const int* swaps, double* work,
             const int* room, int* info);
}

namespace longstride::peers {

template <class T>
Call openblas_gemm(const Gemm<T>& product, Routine routine) {
  openblas_set_num_threads(Kokkos::DefaultHostExecutionSpace().concurrency());
  const Gemm<T> p = routine == Routine::gemm ? product.column_major() : product.with_one_column();
  return [p, routine] {
    const auto call = [&](auto* gemm, auto* gemv, auto alpha, auto beta) {
      const auto operation = [](const Dense<T>& m) {
        return m.row_major ? CblasTrans : CblasNoTrans;
      };
      const auto narrow = [](Index n) { return static_cast<blasint>(n); };
      if (routine == Routine::gemm) {
        gemm(CblasColMajor, operation(p.a), operation(p.b), narrow(p.c.rows), narrow(p.c.columns),
             narrow(p.a.columns), alpha, p.a.data, narrow(p.a.leading()), p.b.data,
             narrow(p.b.leading()), beta, p.c.data, narrow(p.c.leading()));
      } else {
        gemv(CblasColMajor, operation(p.a), narrow(p.a.stored().rows), narrow(p.a.stored().columns),
             alpha, p.a.data, narrow(p.a.leading()), p.b.data, 1, beta, p.c.data, 1);
      }
    };
    const T alpha = 1;
    const T beta = p.accumulates ? 1 : 0;
    if constexpr (std::is_same_v<T, float>) {
      call(cblas_sgemm, cblas_sgemv, alpha, beta);
    } else if constexpr (std::is_same_v<T, double>) {
      call(cblas_dgemm, cblas_dgemv, alpha, beta);
    } else if constexpr (std::is_same_v<T, Kokkos::complex<float>>) {
      call(cblas_cgemm, cblas_cgemv, &alpha, &beta);
    } else {
      call(cblas_zgemm, cblas_zgemv, &alpha, &beta);
    }
  };
}

template Call openblas_gemm(const Gemm<float>&, Routine);
template Call openblas_gemm(const Gemm<double>&, Routine);
template Call openblas_gemm(const Gemm<Kokkos::complex<float>>&, Routine);
template Call openblas_gemm(const Gemm<Complex>&, Routine);

Call lapack_lu(const BatchedLu& batch) {
  openblas_set_num_threads(1);
  return [batch] {
    using Host = Kokkos::DefaultHostExecutionSpace;
    const Index threads = Host().concurrency();
    Kokkos::parallel_for("peers::lapack", Kokkos::RangePolicy<Host>(0, threads), [&](Index thread) {
      const int width = batch.width();
      const int room = width * width;
      std::vector<double> work(room);
      int info = 0;
      for (Index i = batch.count() * thread / threads; i < batch.count() * (thread + 1) / threads;
           ++i) {
        double* a = &batch.factors(i, 0, 0);
        dgetrf_(&width, &width, a, &width, &batch.swaps(i, 0), &info);
        if (!batch.inverts()) continue;
        dgetri_(&width, a, &width, &batch.swaps(i, 0), work.data(), &room, &info);
      }
    });
  };
}

std::string openblas_version() { return openblas_get_config(); }

}  // namespace longstride::peers
