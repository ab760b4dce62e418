#include <cublas_v2.h>

#include "peers/cusparse_formats.hpp"
#include "peers/krylov_peers.hpp"

namespace longstride::peers {
namespace {

const double one = 1;
const double zero = 0;

void require_success(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

/// call(step, last) passes all arguments but the last to a step.
template <class Pass, class Size, class Preprocess, class Run>
Call prepared(const Pass& call, Size* size, Preprocess* preprocess, Run* run) {
  std::size_t bytes = 0;
  call(size, &bytes);
  const auto buffer = device_block(bytes);
  if (preprocess != nullptr) call(preprocess, buffer.get());
  return [=] { call(run, buffer.get()); };
}

using Handle = std::shared_ptr<cusparseContext>;

Call plan_one_column(const Handle& handle, const std::shared_ptr<cusparseSpMatDescr>& matrix,
                     const Spmv& product, cusparseSpMVAlg_t algorithm, bool preprocesses) {
  const auto vector = [](const Dense<double>& v) {
    return own(cusparseCreateDnVec, cusparseDestroyDnVec, v.rows, v.data, CUDA_R_64F);
  };
  const auto call = [=, x = vector(product.x), y = vector(product.y)](auto* step, auto last) {
    check(step(handle.get(), plain, &one, matrix.get(), x.get(), &zero, y.get(), CUDA_R_64F,
               algorithm, last));
  };
  return prepared(call, cusparseSpMV_bufferSize, preprocesses ? cusparseSpMV_preprocess : nullptr,
                  cusparseSpMV);
}

Call plan_product(const Handle& handle, const Spmv& product, int algorithm, bool preprocesses) {
  const auto matrix = describe(product.matrix);
  if (product.x.columns == 1) {
    return plan_one_column(handle, matrix, product,
                           algorithm == 1 ? CUSPARSE_SPMV_CSR_ALG1 : CUSPARSE_SPMV_CSR_ALG2,
                           preprocesses);
  }
  const auto columns = [](const Dense<double>& m) {
    return own(cusparseCreateDnMat, cusparseDestroyDnMat, m.rows, m.columns, m.leading(), m.data,
               CUDA_R_64F, m.row_major ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  };
  const auto chosen = algorithm == 1   ? CUSPARSE_SPMM_CSR_ALG1
                      : algorithm == 2 ? CUSPARSE_SPMM_CSR_ALG2
                                       : CUSPARSE_SPMM_CSR_ALG3;
  const auto call = [=, x = columns(product.x), y = columns(product.y)](auto* step, auto last) {
    check(step(handle.get(), plain, plain, &one, matrix.get(), x.get(), &zero, y.get(), CUDA_R_64F,
               chosen, last));
  };
  return prepared(call, cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM);
}

}  // namespace

PlanSpmv cusparse_spmv(int algorithm, bool preprocesses) {
  return [=, handle = open_cusparse()](const Spmv& product) {
    return plan_product(handle, product, algorithm, preprocesses);
  };
}

PlanSpmv cusparse_spmv_in(SparseFormat format) {
  return [=, handle = open_cusparse()](const Spmv& product) -> Call {
    const ConvertedMatrix matrix =
        (format == SparseFormat::blocks ? in_blocks : in_sliced_ell)(product.matrix);
    if (!matrix.descriptor) return {};
    return [matrix, call = plan_one_column(handle, matrix.descriptor, product,
                                           CUSPARSE_SPMV_ALG_DEFAULT, false)] { call(); };
  };
}

VectorKernels cublas_vector_kernels(Index length) {
  const auto open = [](cublasPointerMode_t mode) {
    cublasHandle_t created = nullptr;
    require_success(cublasCreate(&created));
    const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
    require_success(cublasSetStream(created, Kokkos::Cuda().cuda_stream()));
    require_success(cublasSetPointerMode(created, mode));
    return handle;
  };
  const auto handle = open(CUBLAS_POINTER_MODE_HOST);
  const auto on_device = open(CUBLAS_POINTER_MODE_DEVICE);
  const auto n = static_cast<int>(length);
  return {[=](const double* x, const double* y) {
            double result = 0;
            require_success(cublasDdot(handle.get(), n, x, 1, y, 1, &result));
            return result;
          },
          [=](const double* x) {
            double result = 0;
            require_success(cublasDnrm2(handle.get(), n, x, 1, &result));
            return result;
          },
          [=](double a, const double* x, double b, double* y) {
            // cuBLAS has no axpby, and its sum of two matrices is slower than these two passes.
            if (b != 1) require_success(cublasDscal(handle.get(), n, &b, y, 1));
            require_success(cublasDaxpy(handle.get(), n, &a, x, 1, y, 1));
          },
          [=](double* result, const double* x, const double* y) {
            require_success(cublasDdot(on_device.get(), n, x, 1, y, 1, result));
          },
          [=](double* result, const double* x) {
            require_success(cublasDnrm2(on_device.get(), n, x, 1, result));
          }};
}

Add cusparse_add(const Addition& given) {
  return [given, handle = open_cusparse(),
          general = own(cusparseCreateMatDescr, cusparseDestroyMatDescr)] {
    const auto rows = static_cast<int>(given.m.row_count());
    const auto columns = static_cast<int>(given.m.column_count());
    const auto count = [](const Matrix& m) { return static_cast<int>(m.values().size()); };
    const auto call = [=](auto* step, const Matrix& s, auto last) {
      const auto& [alpha, m, beta, n] = given;
      check(step(handle.get(), rows, columns, &alpha, general.get(), count(m), m.values().data(),
                 m.offsets().data(), m.columns().data(), &beta, general.get(), count(n),
                 n.values().data(), n.offsets().data(), n.columns().data(), general.get(),
                 s.values().data(), s.offsets().data(), s.columns().data(), last));
    };
    const auto offsets = uninitialized<int>(rows + 1);
    std::size_t bytes = 0;
    call(cusparseDcsrgeam2_bufferSizeExt, Matrix(rows, columns, offsets, {}, {}), &bytes);
    const auto buffer = device_block(bytes);
    int entries = 0;
    check(cusparseXcsrgeam2Nnz(handle.get(), rows, columns, general.get(), count(given.m),
                               given.m.offsets().data(), given.m.columns().data(), general.get(),
                               count(given.n), given.n.offsets().data(), given.n.columns().data(),
                               general.get(), offsets.data(), &entries, buffer.get()));
    const Matrix sum(rows, columns, offsets, uninitialized<int>(entries),
                     uninitialized<double>(entries));
    const Call numeric = [=] { call(cusparseDcsrgeam2, sum, buffer.get()); };
    numeric();
    return Sum{sum, numeric};
  };
}

}  // namespace longstride::peers
