#pragma once

#include <longstride/elementwise/dense_columns.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail {

/// The vectors of one pass over the matrix.
template <class Scalar>
struct SpmvPass {
  Scalar alpha;
  Scalar beta;
  DenseColumns x;
  DenseColumns y;
  Scalar* carries;  ///< By column and then by tile. Null if no row is split.

  /// Whether neighbouring lanes should take the neighbouring elements of a row of x.
  [[nodiscard]] bool reads_rows_of_x() const {
    return x.is_row_major() && x.count >= spmv_tuning::fewest_across;
  }

  LONGSTRIDE_INLINE void finish_row(Index row, Index column, const Scalar& sum) const {
    Scalar result = scaled(alpha, sum);
    if (beta != Scalar{}) result += beta * y.load<Scalar>(row, column);
    store_value(result, y.address(row, column));
  }

  LONGSTRIDE_INLINE void add_to_row(Index row, Index column, const Scalar& sum) const {
    store_value(y.load<Scalar>(row, column) + scaled(alpha, sum), y.address(row, column));
  }
};

}  // namespace longstride::detail
