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

KOKKOS_FUNCTION void add_atomically(Bounded& sum, const Bounded& term) {
  Kokkos::atomic_add(&sum.value.real(), term.value.real());
  Kokkos::atomic_add(&sum.value.imag(), term.value.imag());
  Kokkos::atomic_add(&sum.bound, term.bound);
}

/// Gives each thread an equal piece of the entries, however long a row is.
struct Pieces {
  static constexpr Index size = on_host ? 1024 : 16;

  Csr matrix;

  [[nodiscard]] Index count() const { return detail::ceil_div(matrix.capacity, size); }

  /// Calls visit(row, begin, end) for the part of each row that lies in the piece.
  template <class Visit>
  KOKKOS_FUNCTION void for_each_row(Index piece, const Visit& visit) const {
    const Index last = detail::smaller(piece * size + size, matrix.offsets[matrix.row_count]);
    for (Index begin = piece * size, row = 0; begin < last; ++row) {
      for (Index beyond = matrix.row_count; matrix.offsets[row + 1] <= begin;) {
        const Index middle = row + (beyond - row + 1) / 2;
        (matrix.offsets[middle] <= begin ? row : beyond) = middle;
      }
      const Index end = detail::smaller(matrix.offsets[row + 1], last);
      visit(row, begin, end);
      begin = end;
    }
  }

  /// Only a row that is shared with another piece needs atomics.
  KOKKOS_FUNCTION void add(Bounded& sum, const Bounded& term, Index row, Index entries) const {
    if (entries < matrix.offsets[row + 1] - matrix.offsets[row]) return add_atomically(sum, term);
    sum = {sum.value + term.value, sum.bound + term.bound};
  }
};

/// Made element by element, since a matrix may have far more columns than entries.
struct RandomVector {
  KOKKOS_FUNCTION Bounded operator()(Index i) const {
    return {0.5 + generators::Random(i).fraction(), 1.5};
  }
};

template <class Input>
Vector<Bounded> multiply(const Csr& matrix, const Input& x) {
  const auto y = make_vector<Bounded>(matrix.row_count);
  for_all(matrix.row_count, KOKKOS_LAMBDA(Index row) { y(row) = {}; });
  const Pieces pieces{matrix};
  for_all(
      pieces.count(), KOKKOS_LAMBDA(Index piece) {
        pieces.for_each_row(piece, [&](Index row, Index begin, Index end) {
          Bounded sum{};
          for (Index i = begin; i < end; ++i) {
            const Complex value = value_of(pieces.matrix, i);
            const Bounded factor = x(pieces.matrix.columns[i]);
            sum.value += value * factor.value;
            sum.bound += size_of(value) * factor.bound;
          }
          pieces.add(y(row), sum, row, end - begin);
        });
      });
  return y;
}

bool has_disordered_rows(const Csr& matrix) {
  const Pieces pieces{matrix};
  const Index falling = count_if(
      matrix.row_count,
      KOKKOS_LAMBDA(Index row) { return matrix.offsets[row + 1] < matrix.offsets[row]; });
  return falling > 0 || count_if(
                            pieces.count(), KOKKOS_LAMBDA(Index piece) {
                              bool is_disordered = false;
                              pieces.for_each_row(piece, [&](Index row, Index begin, Index end) {
                                const Csr& rows = pieces.matrix;
                                for (Index i = begin; i < end; ++i) {
                                  const Index previous =
                                      i > rows.offsets[row] ? rows.columns[i - 1] : -1;
                                  is_disordered |= rows.columns[i] <= previous ||
                                                   rows.columns[i] >= rows.column_count;
                                }
                              });
                              return is_disordered;
                            }) > 0;
}

/// Some columns of b or x.
struct Columns {
  ScalarType type;
  const std::byte* data;
  Index down;
  Index across;

  Columns(ScalarType element, const Array& array, Index first)
      : type(element),
        data(array.data + first * array.stride[1]),
        down(array.stride[0]),
        across(array.stride[1]) {}

  KOKKOS_FUNCTION Complex operator()(Index row, Index column) const {
    return load(type, data, row * down + column * across);
  }
};

/// `sums` has room for each row of each column.
double backward_error_of(const Csr& matrix, const TriangularOptions& options, const Columns& b,
                         const Columns& x, Index columns, const Vector<Bounded>& sums) {
  const Index size = matrix.row_count;
  const bool is_unit = options.diagonal == Diagonal::unit;
  const bool is_lower = options.triangle == Triangle::lower;
  const Operation operation = options.operation;
  for_all(
      size * columns, KOKKOS_LAMBDA(Index i) {
        const Complex term = is_unit ? x(i % size, i / size) : Complex();
        sums(i) = {term, size_of(term) + size_of(b(i % size, i / size))};
      });
  const Pieces pieces{matrix};
  for_all(
      pieces.count() * columns, KOKKOS_LAMBDA(Index task) {
        const Index which = task % columns;
        pieces.for_each_row(task / columns, [&](Index row, Index begin, Index end) {
          Bounded sum{};
          for (Index i = begin; i < end; ++i) {
            const Index column = pieces.matrix.columns[i];
            if (column == row ? is_unit : (column < row) != is_lower) continue;
            const Complex term = detail::conjugate_if(operation == Operation::conjugate_transpose,
                                                      value_of(pieces.matrix, i)) *
                                 x(operation == Operation::none ? column : row, which);
            if (operation == Operation::none) {
              sum = {sum.value + term, sum.bound + size_of(term)};
            } else {
              add_atomically(sums(which * size + column), {term, size_of(term)});
            }
          }
          if (operation == Operation::none)
            pieces.add(sums(which * size + row), sum, row, end - begin);
        });
      });
  return largest_of(
      size * columns, KOKKOS_LAMBDA(Index i) { return sums(i).error_from(b(i % size, i / size)); });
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
  if (size == 0) return 0;
  const Index columns = x.rank == 2 ? x.extent[1] : 1;
  // Short columns go together, so that there is no launch for each of millions.
  const Index batch = std::min(columns, detail::ceil_div(Index{1} << 20, size));
  const auto sums = make_vector<Bounded>(size * batch);
  double error = 0;
  for (Index first = 0; first < columns; first += batch) {
    error = std::max(
        error, backward_error_of(matrix, options, {matrix.type, b, first}, {matrix.type, x, first},
                                 std::min(batch, columns - first), sums));
  }
  return error;
}

double product_error(const Csr& a, const Csr& b, const Csr& c) {
  if (has_disordered_rows(c)) return HUGE_VAL;
  const auto expected = multiply(a, multiply(b, RandomVector()));
  const auto found = multiply(c, RandomVector());
  return largest_of(
      a.row_count, KOKKOS_LAMBDA(Index row) { return expected(row).error_from(found(row).value); });
}

}  // namespace longstride::checks
