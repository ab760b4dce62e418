#include "peers/cusparse.hpp"

namespace longstride::peers {
namespace {

using Handle = std::shared_ptr<cusparseContext>;
using Triangle = std::shared_ptr<cusparseSpMatDescr>;
const double one = 1;

Solver solver_for_vector(const Handle& handle, const Triangle& triangle, const Solve& system) {
  const auto vector = [](const Dense<double>& v) {
    return own(cusparseCreateDnVec, cusparseDestroyDnVec, v.rows, v.data, CUDA_R_64F);
  };
  const auto analysis = own(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
  const auto call = [=, b = vector(system.b), x = vector(system.x)](auto* step, auto... rest) {
    check(step(handle.get(), plain, &one, triangle.get(), b.get(), x.get(), CUDA_R_64F,
               CUSPARSE_SPSV_ALG_DEFAULT, analysis.get(), rest...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSV_bufferSize, &bytes);
  const auto buffer = device_block(bytes);
  call(cusparseSpSV_analysis, buffer.get());
  return {[call, buffer] { call(cusparseSpSV_solve); },
          [handle, analysis, buffer, values = system.triangle.values().data()] {
            check(cusparseSpSV_updateMatrix(handle.get(), analysis.get(), values,
                                            CUSPARSE_SPSV_UPDATE_GENERAL));
          }};
}

Solver solver_for_columns(const Handle& handle, const Triangle& triangle, const Solve& system) {
  const auto matrix = [](const Dense<double>& m) {
    return own(cusparseCreateDnMat, cusparseDestroyDnMat, m.rows, m.columns, m.leading(), m.data,
               CUDA_R_64F, m.row_major ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  };
  const auto call = [=, b = matrix(system.b), x = matrix(system.x),
                     analysis = own(cusparseSpSM_createDescr, cusparseSpSM_destroyDescr)](
                        auto* step, auto... rest) {
    check(step(handle.get(), plain, plain, &one, triangle.get(), b.get(), x.get(), CUDA_R_64F,
               CUSPARSE_SPSM_ALG_DEFAULT, analysis.get(), rest...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSM_bufferSize, &bytes);
  const auto buffer = device_block(bytes);
  call(cusparseSpSM_analysis, buffer.get());
  return {[call, buffer] { call(cusparseSpSM_solve); }};
}

}  // namespace

Analyse cusparse_analysis(const Solve& system) {
  return [system, handle = open_cusparse()] {
    const Triangle triangle = describe(system.triangle);
    cusparseFillMode_t fill = system.is_upper ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
    check(cusparseSpMatSetAttribute(triangle.get(), CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof(fill)));
    return (system.b.columns == 1 ? solver_for_vector : solver_for_columns)(handle, triangle,
                                                                            system);
  };
}

std::string cusparse_version() {
  return std::to_string(CUSPARSE_VER_MAJOR) + "." + std::to_string(CUSPARSE_VER_MINOR) + "." +
         std::to_string(CUSPARSE_VER_PATCH);
}

}  // namespace longstride::peers
