#pragma once

#include <Kokkos_Core.hpp>
#include <functional>
#include <memory>
#include <string>

#include <longstride/csr_matrix.hpp>

// Other libraries, behind one interface for each kernel. All of them run on the default execution
// space and allocate through Kokkos. A refusal is an exception.
namespace longstride::peers {

using Call = std::function<void()>;

template <class T>
struct Dense {
  T* data;
  Index rows;
  Index columns;
  bool row_major;

  [[nodiscard]] KOKKOS_FUNCTION Index row_stride() const { return row_major ? columns : 1; }
  [[nodiscard]] KOKKOS_FUNCTION Index column_stride() const { return row_major ? 1 : rows; }
  [[nodiscard]] KOKKOS_FUNCTION Index leading() const { return row_major ? columns : rows; }
  [[nodiscard]] KOKKOS_FUNCTION Dense transposed() const {
    return {data, columns, rows, !row_major};
  }
};

/// C = A B.
template <class T>
struct Gemm {
  Dense<T> a;
  Dense<T> b;
  Dense<T> c;

  /// The same product with a column-major C, as BLAS wants it.
  [[nodiscard]] Gemm column_major() const {
    return c.row_major ? Gemm{b.transposed(), a.transposed(), c.transposed()} : *this;
  }
};

template <class T>
Call cublas_gemm(const Gemm<T>& product);
template <class T>
Call openblas_gemm(const Gemm<T>& product);
Call kokkos_kernels_gemm(const Gemm<double>& product);

using Matrix = CsrMatrix<double, int, int>;
using WideMatrix = CsrMatrix<double, int, Index>;
using WidestMatrix = CsrMatrix<double, Index, Index>;

/// L x = b, for a sorted lower triangle with its diagonal.
struct Solve {
  Matrix lower;
  Dense<double> b;
  Dense<double> x;
};

/// Each of these does its analysis, and returns the solve.
Call cusparse_solver(const Solve& system, const std::shared_ptr<void>& library);
Call kokkos_kernels_solver(const Solve& system);

/// A A, with what it took still allocated, so that nobody is timed for freeing it.
template <class Result>
struct Square {
  Result c;
  Call repeat_numeric_phase;
  std::shared_ptr<void> workspace;
};

/// `algorithm` is 1, 2 or 3.
template <class Result>
Square<Result> cusparse_square(const Result& a, int algorithm,
                               const std::shared_ptr<void>& library);
template <class Result>
Square<Result> kokkos_kernels_square(const Result& a);

std::shared_ptr<void> open_cusparse();

std::string cublas_version();
std::string cusparse_version();

std::string openblas_version();

}  // namespace longstride::peers
