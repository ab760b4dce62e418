#pragma once

#include <cusparse.h>

#include "peers/peers.hpp"

namespace longstride::peers {

inline void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

/// Owns what create(&descriptor, arguments...) makes.
template <class Descriptor, class... Parameters, class Destroy, class... Arguments>
std::shared_ptr<Descriptor> own(cusparseStatus_t (*create)(Descriptor**, Parameters...),
                                Destroy destroy, Arguments... arguments) {
  Descriptor* descriptor = nullptr;
  check(create(&descriptor, arguments...));
  return {descriptor, destroy};
}

inline std::shared_ptr<cusparseContext> open_cusparse() {
  const auto handle = own(cusparseCreate, cusparseDestroy);
  check(cusparseSetStream(handle.get(), Kokkos::Cuda().cuda_stream()));
  return handle;
}

template <class Sparse>
inline constexpr cudaDataType value_type_of =
    std::is_same_v<typename Sparse::value_type, double> ? CUDA_R_64F : CUDA_C_64F;

template <class Sparse>
std::shared_ptr<cusparseSpMatDescr> describe(const Sparse& matrix) {
  constexpr auto index_type =
      sizeof(typename Sparse::offset_type) == 8 ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  return own(cusparseCreateCsr, cusparseDestroySpMat, matrix.row_count(), matrix.column_count(),
             static_cast<Index>(matrix.values().size()), matrix.offsets().data(),
             matrix.columns().data(), matrix.values().data(), index_type, index_type,
             CUSPARSE_INDEX_BASE_ZERO, value_type_of<Sparse>);
}

/// Never null, since cuSPARSE takes a null buffer for a question about its size.
inline std::shared_ptr<void> device_block(std::size_t bytes) {
  const std::size_t size = std::max<std::size_t>(bytes, 1);
  return {Kokkos::CudaSpace().allocate("peers::cusparse", size),
          [size](void* block) { Kokkos::CudaSpace().deallocate("peers::cusparse", block, size); }};
}

inline constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

}  // namespace longstride::peers
