#include <cublas_v2.h>

#include <longstride/core/transfer.hpp>
#include "peers/cublas_general.hpp"
#include "peers/dense_lu_peers.hpp"

namespace longstride::peers {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

std::shared_ptr<cublasContext> make_handle() {
  cublasHandle_t created = nullptr;
  check(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  check(cublasSetStream(created, Kokkos::Cuda().cuda_stream()));
  return handle;
}

/// An operand as BLAS describes it.
struct Described {
  explicit Described(const detail::gemm::Operand& operand) {
    constexpr cudaDataType types[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F,
                                      CUDA_R_64F, CUDA_C_32F,  CUDA_C_64F};
    const Index bytes = detail::element_bytes(operand.type);
    const bool is_plain = operand.rows.is_closer_than(operand.columns);
    const detail::gemm::Operand stored = is_plain ? operand : operand.transposed();
    type = types[static_cast<int>(operand.type)];
    operation = is_plain ? CUBLAS_OP_N : CUBLAS_OP_T;
    leading = std::max(stored.rows.extent, stored.columns.stride / bytes);
    stride = operand.matrices.stride / bytes;
  }

  cudaDataType type;
  cublasOperation_t operation;
  Index leading;
  Index stride;
};

}  // namespace

Call cublas_general_gemm(const detail::gemm::Operands& product) {
  const detail::gemm::Operands p =
      product.c.rows.is_closer_than(product.c.columns)
          ? product
          : detail::gemm::Operands{product.b.transposed(), product.a.transposed(),
                                   product.c.transposed()};
  return [handle = make_handle(), p, a = Described(p.a), b = Described(p.b), c = Described(p.c)] {
    const bool is_double = c.type == CUDA_R_64F || c.type == CUDA_C_64F;
    const cuDoubleComplex double_one{1, 0};
    const cuComplex float_one{1, 0};
    const cuDoubleComplex zero{};
    const void* one = is_double ? static_cast<const void*>(&double_one) : &float_one;
    const auto compute = is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    check(p.count() == 1
              ? cublasGemmEx_64(handle.get(), a.operation, b.operation, p.m(), p.n(), p.k(), one,
                                p.a.data, a.type, a.leading, p.b.data, b.type, b.leading, &zero,
                                p.c.data, c.type, c.leading, compute, CUBLAS_GEMM_DEFAULT)
              : cublasGemmStridedBatchedEx_64(handle.get(), a.operation, b.operation, p.m(), p.n(),
                                              p.k(), one, p.a.data, a.type, a.leading, a.stride,
                                              p.b.data, b.type, b.leading, b.stride, &zero,
                                              p.c.data, c.type, c.leading, c.stride, p.count(),
                                              compute, CUBLAS_GEMM_DEFAULT));
  };
}

template <class T>
Call cublas_gemm(const Gemm<T>& product, Routine routine) {
  const Gemm<T> p = routine == Routine::gemm ? product.column_major() : product.with_one_column();
  return [handle = make_handle(), p, routine] {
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

Call cublas_lu(const BatchedLu& batch, bool is_direct) {
  const int count = batch.count();
  const int width = batch.width();
  const auto addresses = [&](double* first) {
    const Kokkos::View<double**> bytes("peers::addresses", count, 1);
    std::vector<double*> each(count);
    for (int i = 0; first != nullptr && i < count; ++i) each[i] = first + Index{i} * width * width;
    detail::upload(Kokkos::Cuda(), reinterpret_cast<double**>(bytes.data()), each.data(), count);
    return bytes;
  };
  return [=, handle = make_handle(), from = addresses(batch.factors.data()),
          to = addresses(batch.inverses.data()), info = Kokkos::View<int*>("peers::info", count)] {
    auto* const* a = reinterpret_cast<double**>(from.data());
    auto* const* c = reinterpret_cast<double**>(to.data());
    if (is_direct)
      return check(
          cublasDmatinvBatched(handle.get(), width, a, width, c, width, info.data(), count));
    check(
        cublasDgetrfBatched(handle.get(), width, a, width, batch.swaps.data(), info.data(), count));
    if (!batch.inverts()) return;
    check(cublasDgetriBatched(handle.get(), width, a, width, batch.swaps.data(), c, width,
                              info.data(), count));
  };
}

std::string cublas_version() {
  return std::to_string(CUBLAS_VER_MAJOR) + "." + std::to_string(CUBLAS_VER_MINOR) + "." +
         std::to_string(CUBLAS_VER_PATCH);
}

}  // namespace longstride::peers
