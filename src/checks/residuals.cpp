#include "checks/residuals.hpp"

#include <longstride/base/scalar.hpp>
#include <longstride/core/transfer.hpp>
#include "checks/device.hpp"
#include "generators/random.hpp"

namespace longstride::checks {

using Complex = Kokkos::complex<double>;
using detail::Array;
using detail::Csr;
using detail::ScalarType;

namespace {

KOKKOS_FUNCTION Complex load(ScalarType type, const void* data, Index offset_bytes) {
  return detail::from_parts<Complex>(
      detail::load_parts(type, static_cast<const std::byte*>(data) + offset_bytes));
}

KOKKOS_FUNCTION Complex value_of(const Csr& matrix, Index entry) {
  return load(matrix.type, matrix.values, entry * detail::element_bytes(matrix.type));
}

/// Within a factor of 1.5 of the absolute value, and much quicker.
KOKKOS_FUNCTION double size_of(const Complex& z) {
  return Kokkos::abs(z.real()) + Kokkos::abs(z.imag());
}

/// A sum, and the sum of the sizes of its terms.
struct Bounded {
  Complex value;
  double bound;

  [[nodiscard]] KOKKOS_FUNCTION double error_from(const Complex& other) const {
    // Near underflow, errors are absolute.
    return size_of(value - other) / (bound + 1e-290);
  }
};

Vector<Bounded> multiply(const Csr& matrix, const Vector<Bounded>& x) {
  const auto y = make_vector<Bounded>(matrix.row_count);
  for_all(
      matrix.row_count, KOKKOS_LAMBDA(Index row) {
        Bounded sum{};
        for (Index i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i) {
          sum.value += value_of(matrix, i) * x(matrix.columns[i]).value;
          sum.bound += size_of(value_of(matrix, i)) * x(matrix.columns[i]).bound;
        }
        y(row) = sum;
      });
  return y;
}

Index count_disordered_rows(const Csr& matrix) {
  return count_if(
      matrix.row_count, KOKKOS_LAMBDA(Index row) {
        Index previous = -1;
        for (Index i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i) {
          if (matrix.columns[i] <= previous || matrix.columns[i] >= matrix.column_count)
            return true;
          previous = matrix.columns[i];
        }
        return false;
      });
}

}  // namespace

double frobenius_norm(const Csr& matrix) {
  const Index entries = matrix.capacity;
  const double scale =
      largest_of(entries, KOKKOS_LAMBDA(Index i) { return Kokkos::abs(value_of(matrix, i)); });
  if (scale == 0 || std::isinf(scale)) return scale;
  double sum = 0;
  Kokkos::parallel_reduce(
      "checks::norm", PlainRange(0, entries),
      KOKKOS_LAMBDA(Index i, double& partial) {
        const Complex z = value_of(matrix, i) / scale;
        partial += z.real() * z.real() + z.imag() * z.imag();
      },
      sum);
  return scale * std::sqrt(sum);
}

double largest_magnitude(ScalarType type, const Array& vectors) {
  const std::byte* data = vectors.data;
  const Index rows = vectors.extent[0];
  const Index down = vectors.stride[0];
  const Index across = vectors.stride[1];
  return largest_of(
      vectors.size(), KOKKOS_LAMBDA(Index i) {
        return Kokkos::abs(load(type, data, i % rows * down + i / rows * across));
      });
}

double backward_error(const Csr& matrix, const TriangularOptions& options, const Array& b,
                      const Array& x) {
  const Index size = matrix.row_count;
  const auto sums = make_vector<Bounded>(size);
  double error = 0;
  for (Index which = 0; which < (x.rank == 2 ? x.extent[1] : 1); ++which) {
    const std::byte* given = b.data + which * b.stride[1];
    const std::byte* solved = x.data + which * x.stride[1];
    const Index b_stride = b.stride[0];
    const Index x_stride = x.stride[0];
    const bool is_unit = options.diagonal == Diagonal::unit;
    for_all(
        size, KOKKOS_LAMBDA(Index row) {
          const Complex term = is_unit ? load(matrix.type, solved, row * x_stride) : Complex();
          sums(row) = {term, size_of(term) + size_of(load(matrix.type, given, row * b_stride))};
        });
    for_all(
        size, KOKKOS_LAMBDA(Index row) {
          for (Index i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i) {
            const Index column = matrix.columns[i];
            if (column == row ? is_unit : (column < row) != (options.triangle == Triangle::lower))
              continue;
            const bool is_plain = options.operation == Operation::none;
            const Complex term =
                detail::conjugate_if(options.operation == Operation::conjugate_transpose,
                                     value_of(matrix, i)) *
                load(matrix.type, solved, (is_plain ? column : row) * x_stride);
            Bounded& sum = sums(is_plain ? row : column);
            Kokkos::atomic_add(&sum.value.real(), term.real());
            Kokkos::atomic_add(&sum.value.imag(), term.imag());
            Kokkos::atomic_add(&sum.bound, size_of(term));
          }
        });
    error =
        std::max(error, largest_of(
                            size, KOKKOS_LAMBDA(Index row) {
                              return sums(row).error_from(load(matrix.type, given, row * b_stride));
                            }));
  }
  return error;
}

double product_error(const Csr& a, const Csr& b, const Csr& c) {
  if (count_disordered_rows(c) > 0) return HUGE_VAL;
  const auto x = make_vector<Bounded>(b.column_count);
  for_all(
      b.column_count,
      KOKKOS_LAMBDA(Index i) { x(i) = {0.5 + generators::Random(i).fraction(), 1.5}; });
  const auto expected = multiply(a, multiply(b, x));
  const auto found = multiply(c, x);
  return largest_of(
      a.row_count, KOKKOS_LAMBDA(Index row) { return expected(row).error_from(found(row).value); });
}

}  // namespace longstride::checks
