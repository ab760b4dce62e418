#include <cmath>

#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>
#include "generators/generators.hpp"

namespace longstride::generators {

detail::HostCsr with_dominant_diagonal(const detail::HostExecutor& host,
                                       const detail::HostCsr& matrix) {
  const Index size = matrix.row_count;
  if (matrix.column_count != size) {
    throw ShapeError(detail::message("generate", "a matrix of ", size, " rows and ",
                                     matrix.column_count, " columns is not square"));
  }
  const Index parts = matrix.parts;
  detail::HostCsr result{size, size, parts, matrix.offsets, {}, {}};
  std::vector<double> diagonal(static_cast<std::size_t>(size), 1);
  for (Index row = 0; row < size; ++row) {
    result.offsets[row + 1] = result.offsets[row] + 1;
    for (Index i = matrix.offsets[row]; i < matrix.offsets[row + 1]; ++i) {
      if (matrix.columns[i] == row) continue;
      ++result.offsets[row + 1];
      for (Index part = 0; part < parts; ++part) {
        diagonal[row] += std::abs(matrix.values[i * parts + part]);
        diagonal[matrix.columns[i]] += std::abs(matrix.values[i * parts + part]);
      }
    }
  }

  result.allocate_entries();
  host.run_shares("longstride::generate", size, host.concurrency(), [&](detail::Span rows) {
    for (Index row = rows.begin; row < rows.end; ++row) {
      Index next = result.offsets[row];
      const auto put = [&](Index column, const double* value) {
        std::copy_n(value, parts, &result.values[next * parts]);
        result.columns[next++] = column;
      };
      const double on_diagonal[] = {diagonal[row], 0};
      const Index end = matrix.offsets[row + 1];
      Index i = matrix.offsets[row];
      for (; i < end && matrix.columns[i] < row; ++i)
        put(matrix.columns[i], &matrix.values[i * parts]);
      put(row, on_diagonal);
      if (i < end && matrix.columns[i] == row) ++i;
      for (; i < end; ++i) put(matrix.columns[i], &matrix.values[i * parts]);
    }
  });
  return result;
}

}  // namespace longstride::generators
