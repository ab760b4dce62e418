#include "peers/cusparse.hpp"

namespace longstride::peers {
namespace {

using Triangle = std::shared_ptr<cusparseSpMatDescr>;
const double one = 1;

Call solver_for_vector(cusparseHandle_t handle, const Triangle& lower, const Solve& system) {
  const auto vector = [](const Dense<double>& v) {
    return own(cusparseCreateDnVec, cusparseDestroyDnVec, v.rows, v.data, CUDA_R_64F);
  };
  const auto call = [=, b = vector(system.b), x = vector(system.x),
                     analysis = own(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr)](
                        auto* step, auto... rest) {
    check(step(handle, plain, &one, lower.get(), b.get(), x.get(), CUDA_R_64F,
               CUSPARSE_SPSV_ALG_DEFAULT, analysis.get(), rest...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSV_bufferSize, &bytes);
  const auto buffer = device_array(bytes);
  call(cusparseSpSV_analysis, buffer.data());
  return [call, buffer] { call(cusparseSpSV_solve); };
}

Call solver_for_columns(cusparseHandle_t handle, const Triangle& lower, const Solve& system) {
  const auto matrix = [](const Dense<double>& m) {
    return own(cusparseCreateDnMat, cusparseDestroyDnMat, m.rows, m.columns, m.leading(), m.data,
               CUDA_R_64F, m.row_major ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  };
  const auto call = [=, b = matrix(system.b), x = matrix(system.x),
                     analysis = own(cusparseSpSM_createDescr, cusparseSpSM_destroyDescr)](
                        auto* step, auto... rest) {
    check(step(handle, plain, plain, &one, lower.get(), b.get(), x.get(), CUDA_R_64F,
               CUSPARSE_SPSM_ALG_DEFAULT, analysis.get(), rest...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSM_bufferSize, &bytes);
  const auto buffer = device_array(bytes);
  call(cusparseSpSM_analysis, buffer.data());
  return [call, buffer] { call(cusparseSpSM_solve); };
}

}  // namespace

Call cusparse_solver(const Solve& system, const std::shared_ptr<void>& library) {
  const Triangle lower = describe(system.lower, static_cast<Index>(system.lower.values().size()));
  cusparseFillMode_t fill = CUSPARSE_FILL_MODE_LOWER;
  check(cusparseSpMatSetAttribute(lower.get(), CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof(fill)));
  return (system.b.columns == 1 ? solver_for_vector : solver_for_columns)(
      static_cast<cusparseHandle_t>(library.get()), lower, system);
}

std::shared_ptr<void> open_cusparse() {
  const auto handle = own(cusparseCreate, cusparseDestroy);
  check(cusparseSetStream(handle.get(), Kokkos::Cuda().cuda_stream()));
  return handle;
}

std::string cusparse_version() {
  return std::to_string(CUSPARSE_VER_MAJOR) + "." + std::to_string(CUSPARSE_VER_MINOR) + "." +
         std::to_string(CUSPARSE_VER_PATCH);
}

}  // namespace longstride::peers
