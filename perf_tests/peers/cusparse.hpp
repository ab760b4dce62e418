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

template <class Sparse>
auto describe(const Sparse& matrix, Index entries) {
  constexpr auto index_type =
      sizeof(typename Sparse::offset_type) == 8 ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I;
  return own(cusparseCreateCsr, cusparseDestroySpMat, matrix.row_count(), matrix.column_count(),
             entries, matrix.offsets().data(), matrix.columns().data(), matrix.values().data(),
             index_type, index_type, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
}

template <class T = char>
Kokkos::View<T*, Kokkos::CudaSpace> device_array(std::size_t count) {
  return Kokkos::View<T*, Kokkos::CudaSpace>(
      Kokkos::view_alloc(Kokkos::Cuda(), Kokkos::WithoutInitializing, "peers::cusparse"), count);
}

inline constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

}  // namespace longstride::peers
