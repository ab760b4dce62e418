#pragma once

#include <Kokkos_Core.hpp>
#include <functional>
#include <memory>
#include <string>

#include <longstride/csr_matrix.hpp>

// Other libraries, behind one interface for each kernel. All of them run on the default execution
// space. A refusal is an exception.
namespace longstride::peers {

using Call = std::function<void()>;

template <class T>
struct Dense {
  T* data;
  Index rows;
  Index columns;
  bool row_major;
  Index padding = 0;  ///< Of the leading dimension.

  [[nodiscard]] KOKKOS_FUNCTION Index row_stride() const { return row_major ? leading() : 1; }
  [[nodiscard]] KOKKOS_FUNCTION Index column_stride() const { return row_major ? 1 : leading(); }
  [[nodiscard]] KOKKOS_FUNCTION Index leading() const {
    return (row_major ? columns : rows) + padding;
  }
  [[nodiscard]] Index span() const { return leading() * (row_major ? rows : columns); }
  [[nodiscard]] KOKKOS_FUNCTION Dense transposed() const {
    return {data, columns, rows, !row_major, padding};
  }
  /// The same memory as a column-major matrix, which is how BLAS describes it.
  [[nodiscard]] Dense stored() const { return row_major ? transposed() : *this; }
};

/// C = A B, or C += A B.
template <class T>
struct Gemm {
  Dense<T> a;
  Dense<T> b;
  Dense<T> c;
  bool accumulates;

  /// The same product with a column-major C, as BLAS wants it.
  [[nodiscard]] Gemm column_major() const { return c.row_major ? transposed() : *this; }

  /// The same product as a matrix times a vector. C must have one row or one column.
  [[nodiscard]] Gemm with_one_column() const {
    Gemm product = c.columns == 1 ? *this : transposed();
    // One row or column has both layouts, and gemv is fastest along the long side.
    if (product.a.rows == 1 || product.a.columns == 1) product.a.row_major = product.a.rows == 1;
    return product;
  }

  [[nodiscard]] Gemm transposed() const {
    return {b.transposed(), a.transposed(), c.transposed(), accumulates};
  }
};

enum class Routine : std::uint8_t { gemm, gemv };

template <class T>
Call cublas_gemm(const Gemm<T>& product, Routine routine);
template <class T>
Call openblas_gemm(const Gemm<T>& product, Routine routine);
Call kokkos_kernels_gemm(const Gemm<double>& product);

using Complex = Kokkos::complex<double>;
template <class Value>
using Narrow = CsrMatrix<Value, int, int>;
template <class Value>
using Wide = CsrMatrix<Value, int, Index>;
template <class Value>
using Widest = CsrMatrix<Value, Index, Index>;
using Matrix = Narrow<double>;

/// T x = b, for a sorted triangle with its diagonal.
struct Solve {
  Matrix triangle;
  bool is_upper;
  Dense<double> b;
  Dense<double> x;
};

struct Solver {
  Call solve;
  /// After the triangle's values have changed in place. Empty if the solve reads them there.
  Call update_values = {};
};
using Analyse = std::function<Solver()>;

enum class LevelSchedule : std::uint8_t { thread_a_row, team_a_row, chained };

/// `chain_width` is the widest level that a chained schedule joins with its neighbours.
Analyse kokkos_kernels_analysis(const Solve& system, LevelSchedule schedule, int chain_width);
Analyse cusparse_analysis(const Solve& system);

/// It keeps what it allocated, so that nobody is timed for freeing it.
template <class Result>
struct Product {
  /// Valid for as long as the Product is.
  std::function<Result()> result;
  Call repeat_numeric_phase = {};
};
template <class Result>
using Multiply = std::function<Product<Result>()>;

/// `algorithm` is 1, 2 or 3. With `keeps_pool`, later products take their buffers and their result
/// from the memory of earlier ones.
template <class Result>
Multiply<Result> cusparse_spgemm(const Result& a, const Result& b, int algorithm, bool keeps_pool);

/// Its interface for products that are repeated, which takes only 32-bit indices.
template <class Result>
Multiply<Result> cusparse_spgemm_reuse(const Result& a, const Result& b, bool is_deterministic);

/// `algorithm` is a name of Kokkos Kernels, such as SPGEMM_KK.
template <class Result>
Multiply<Result> kokkos_kernels_spgemm(const Result& a, const Result& b,
                                       const std::string& algorithm);

/// `method` is default, gustavson or hash. The result is sorted.
template <class Value>
Multiply<Widest<Value>> graphblas_spgemm(const Widest<Value>& a, const Widest<Value>& b,
                                         const std::string& method);

std::string cublas_version();
std::string cusparse_version();
std::string graphblas_version();
std::string openblas_version();

}  // namespace longstride::peers
