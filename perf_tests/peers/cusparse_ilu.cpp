// csrilu02 is deprecated, and has no successor.
#define DISABLE_CUSPARSE_DEPRECATED

#include "peers/cusparse.hpp"
#include "peers/ilu_peers.hpp"

namespace longstride::peers {
namespace {

using Handle = std::shared_ptr<cusparseContext>;
using Values = Matrix::values_view;
const double one = 1;

Values values_of_size(std::size_t size) {
  return Values(Kokkos::view_alloc(Kokkos::Cuda(), Kokkos::WithoutInitializing, "peers::cusparse"),
                size);
}

/// Returns what factors the values of `factors` in place.
Call analyse_factors(const Handle& handle, const Matrix& factors, cusparseSolvePolicy_t policy) {
  const auto info = own(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info);
  const auto call = [=, general = own(cusparseCreateMatDescr, cusparseDestroyMatDescr)](
                        auto* step, auto... rest) {
    check(step(handle.get(), static_cast<int>(factors.row_count()),
               static_cast<int>(factors.values().size()), general.get(), factors.values().data(),
               factors.offsets().data(), factors.columns().data(), info.get(), rest...));
  };
  int bytes = 0;
  call(cusparseDcsrilu02_bufferSize, &bytes);
  const auto buffer = device_block(bytes);
  call(cusparseDcsrilu02_analysis, policy, buffer.get());
  return [=] {
    call(cusparseDcsrilu02, policy, buffer.get());
    int row = 0;
    check(cusparseXcsrilu02_zeroPivot(handle.get(), info.get(), &row));
  };
}

Preconditioner analyse_triangle(const Handle& handle, const Matrix& factors, bool is_upper,
                                const Values& any_vector) {
  const auto triangle = describe(factors);
  cusparseFillMode_t fill = is_upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = is_upper ? CUSPARSE_DIAG_TYPE_NON_UNIT : CUSPARSE_DIAG_TYPE_UNIT;
  check(cusparseSpMatSetAttribute(triangle.get(), CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof(fill)));
  check(cusparseSpMatSetAttribute(triangle.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                  sizeof(diagonal)));
  const auto vector = [&] {
    return own(cusparseCreateDnVec, cusparseDestroyDnVec, factors.row_count(), any_vector.data(),
               CUDA_R_64F);
  };
  const auto b = vector();
  const auto x = vector();
  const auto analysis = own(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
  const auto call = [=](auto* step, auto... rest) {
    check(step(handle.get(), plain, &one, triangle.get(), b.get(), x.get(), CUDA_R_64F,
               CUSPARSE_SPSV_ALG_DEFAULT, analysis.get(), rest...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSV_bufferSize, &bytes);
  const auto buffer = device_block(bytes);
  call(cusparseSpSV_analysis, buffer.get());
  return {[call, buffer, b, x](const double* from, double* to) {
            check(cusparseDnVecSetValues(b.get(), const_cast<double*>(from)));
            check(cusparseDnVecSetValues(x.get(), to));
            call(cusparseSpSV_solve);
          },
          [handle, analysis, buffer, factors] {
            check(cusparseSpSV_updateMatrix(handle.get(), analysis.get(), factors.values().data(),
                                            CUSPARSE_SPSV_UPDATE_GENERAL));
          }};
}

}  // namespace

Factor cusparse_ilu(const Matrix& matrix, bool uses_levels) {
  return [matrix, uses_levels, handle = open_cusparse()] {
    const Index size = matrix.row_count();
    const Matrix factors(size, size, matrix.offsets(), matrix.columns(),
                         values_of_size(matrix.values().size()));
    const auto copy_values = [=] {
      Kokkos::deep_copy(Kokkos::Cuda(), factors.values(), matrix.values());
    };
    copy_values();
    const Call factor = analyse_factors(
        handle, factors,
        uses_levels ? CUSPARSE_SOLVE_POLICY_USE_LEVEL : CUSPARSE_SOLVE_POLICY_NO_LEVEL);
    factor();
    const Values between = values_of_size(size);
    const Preconditioner lower = analyse_triangle(handle, factors, false, between);
    const Preconditioner upper = analyse_triangle(handle, factors, true, between);
    return Preconditioner{[=](const double* b, double* x) {
                            lower.apply(b, between.data());
                            upper.apply(between.data(), x);
                          },
                          [=] {
                            copy_values();
                            factor();
                            lower.update_values();
                            upper.update_values();
                          }};
  };
}

}  // namespace longstride::peers
