#include <cublas_v2.h>

#include "peers/peers.hpp"

namespace longstride::peers {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

}  // namespace

template <class T>
Call cublas_gemm(const Gemm<T>& product, Routine routine) {
  cublasHandle_t created = nullptr;
  check(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  check(cublasSetStream(created, Kokkos::Cuda().cuda_stream()));
  const Gemm<T> p = routine == Routine::gemm ? product.column_major() : product.with_one_column();
  return [handle, p, routine] {
    const auto call = [&]<class Native>(auto* gemm, auto* gemv, Native one) {
      const auto operation = [](const Dense<T>& m) {
        return m.row_major ? CUBLAS_OP_T : CUBLAS_OP_N;
      };
      const auto data = [](const Dense<T>& m) { return reinterpret_cast<Native*>(m.data); };
      const Native beta = p.accumulates ? one : Native{};
      if (routine == Routine::gemm) {
        check(gemm(handle.get(), operation(p.a), operation(p.b), p.c.rows, p.c.columns, p.a.columns,
                   &one, data(p.a), p.a.leading(), data(p.b), p.b.leading(), &beta, data(p.c),
                   p.c.leading()));
      } else {
        check(gemv(handle.get(), operation(p.a), p.a.stored().rows, p.a.stored().columns, &one,
                   data(p.a), p.a.leading(), data(p.b), 1, &beta, data(p.c), 1));
      }
    };
    if constexpr (std::is_same_v<T, float>) {
      call(cublasSgemm_64, cublasSgemv_64, 1.0F);
    } else if constexpr (std::is_same_v<T, double>) {
      call(cublasDgemm_64, cublasDgemv_64, 1.0);
    } else if constexpr (std::is_same_v<T, Kokkos::complex<float>>) {
      call(cublasCgemm_64, cublasCgemv_64, cuComplex{1, 0});
    } else {
      call(cublasZgemm_64, cublasZgemv_64, cuDoubleComplex{1, 0});
    }
  };
}

template Call cublas_gemm(const Gemm<float>&, Routine);
template Call cublas_gemm(const Gemm<double>&, Routine);
template Call cublas_gemm(const Gemm<Kokkos::complex<float>>&, Routine);
template Call cublas_gemm(const Gemm<Complex>&, Routine);

std::string cublas_version() {
  return std::to_string(CUBLAS_VER_MAJOR) + "." + std::to_string(CUBLAS_VER_MINOR) + "." +
         std::to_string(CUBLAS_VER_PATCH);
}

}  // namespace longstride::peers
