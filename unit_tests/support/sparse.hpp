#pragma once

#include <set>

#include <longstride/base/scalar.hpp>
#include <longstride/csr_matrix.hpp>
#include <longstride/sparse/host_csr.hpp>
#include "support/device.hpp"

namespace longstride::tests {

/// A sparse matrix on the host, with its entries in the order they are to be stored.
struct Rows {
  struct Entry {
    Index column;
    Complex value;
    bool operator==(const Entry&) const = default;
  };

  bool operator==(const Rows&) const = default;

  template <class Matrix>
  [[nodiscard]] Matrix as() const {
    using Value = typename Matrix::value_type;
    std::vector<typename Matrix::offset_type> offsets{0};
    std::vector<typename Matrix::column_type> columns;
    std::vector<Value> values;
    for (const auto& row : rows) {
      for (const Entry& entry : row) {
        columns.push_back(static_cast<typename Matrix::column_type>(entry.column));
        values.push_back(detail::from_parts<Value>(detail::to_parts(entry.value)));
      }
      offsets.push_back(static_cast<typename Matrix::offset_type>(columns.size()));
    }
    return {std::ssize(rows), column_count, to_device(offsets), to_device(columns),
            to_device(values)};
  }

  /// The same as the middle rows of a larger matrix, whose other entries are invalid.
  template <class Matrix>
  [[nodiscard]] Matrix as_block() const {
    Rows larger = *this;
    const std::vector<Entry> others(5, {column_count + 7, 99});
    larger.rows.insert(larger.rows.begin(), others);
    larger.rows.push_back(others);
    const auto whole = larger.as<Matrix>();
    return {
        std::ssize(rows), column_count,
        Kokkos::subview(whole.offsets(), std::pair<std::size_t, std::size_t>(1, rows.size() + 2)),
        whole.columns(), whole.values()};
  }

  template <class Matrix>
  static Rows of(const Matrix& matrix) {
    const auto offsets = to_vector(matrix.offsets());
    const auto columns = to_vector(matrix.columns());
    const auto values = to_vector(matrix.values());
    Rows result{matrix.column_count(), std::vector<std::vector<Entry>>(matrix.row_count())};
    for (Index row = 0; row < matrix.row_count(); ++row) {
      for (auto i = offsets[row]; i < offsets[row + 1]; ++i) {
        result.rows[row].push_back({static_cast<Index>(columns[i]), Complex(values[i])});
      }
    }
    return result;
  }

  /// Unsorted, with duplicates, empty rows and a few long ones. Values are small Gaussian
  /// integers, zero included, so sums of products are exact.
  static Rows random(Random& random, Index row_count, Index column_count, Index usual,
                     Index longest, bool is_complex) {
    Rows result{column_count, std::vector<std::vector<Entry>>(row_count)};
    const auto integer = [&] { return static_cast<double>(random.below(7) - 3); };
    for (auto& row : result.rows) {
      for (Index left = random.below(1 + (random.below(16) == 0 ? longest : usual));
           left > 0 && column_count > 0; --left) {
        row.push_back({random.below(column_count), {integer(), is_complex ? integer() : 0}});
      }
    }
    return result;
  }

  void drop_duplicates() {
    for (auto& row : rows) {
      std::set<Index> seen;
      std::erase_if(row, [&seen](const Entry& entry) { return !seen.insert(entry.column).second; });
    }
  }

  Index column_count = 0;
  std::vector<std::vector<Entry>> rows;
};

/// Every value type, and between them every width and signedness of index.
using MatrixTypes = std::tuple<CsrMatrix<double, int, int>, CsrMatrix<float, Index, unsigned>,
                               CsrMatrix<Complex, unsigned, std::size_t>,
                               CsrMatrix<Kokkos::complex<float>, Index, Index>>;

template <class Body>
void with_matrix_type(Index which, const Body& body) {
  Index position = 0;
  std::apply([&](const auto&... empty) { ((position++ == which % 4 ? body(empty) : void()), ...); },
             MatrixTypes());
}

}  // namespace longstride::tests
