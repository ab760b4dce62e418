#pragma once

#include "peers/peers.hpp"

// Other libraries' products with vectors, vector kernels and sparse sums.
namespace longstride::peers {

/// y = M x, with x and y in one layout.
struct Spmv {
  Matrix matrix;
  Dense<double> x;
  Dense<double> y;
};

/// Does whatever a library does once for a matrix, and returns the product.
using PlanSpmv = std::function<Call(const Spmv&)>;

/// `algorithm` is 1 or 2, and for several columns also 3.
PlanSpmv cusparse_spmv(int algorithm, bool preprocesses = true);

enum class SparseFormat : std::uint8_t { sliced_ell, blocks };
/// For one column. Returns no call for a matrix that has no whole blocks, or that slices would pad
/// to more than twice its size.
PlanSpmv cusparse_spmv_in(SparseFormat format);
PlanSpmv kokkos_kernels_spmv(bool by_merge_path);

/// On contiguous vectors of one length. The sums wait for their results.
struct VectorKernels {
  std::function<double(const double* x, const double* y)> dot;
  std::function<double(const double* x)> norm2;
  std::function<void(double a, const double* x, double b, double* y)> axpby;
  /// These leave the result in the execution space's memory. Not every library has them.
  std::function<void(double* result, const double* x, const double* y)> dot_into = {};
  std::function<void(double* result, const double* x)> norm2_into = {};
};

VectorKernels cublas_vector_kernels(Index length);
VectorKernels kokkos_kernels_vector_kernels(Index length);

/// alpha M + beta N, with sorted rows in both.
struct Addition {
  double alpha;
  Matrix m;
  double beta;
  Matrix n;
};

/// It keeps what it allocated, so that nobody is timed for freeing it.
struct Sum {
  Matrix result;
  Call repeat_values;
};
using Add = std::function<Sum()>;

Add cusparse_add(const Addition& addition);
Add kokkos_kernels_add(const Addition& addition);

template <class T>
Kokkos::View<T*, Matrix::memory_space> uninitialized(Index count) {
  return Kokkos::View<T*, Matrix::memory_space>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "peers::sum"), count);
}

}  // namespace longstride::peers
