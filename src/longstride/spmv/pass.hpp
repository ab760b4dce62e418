#pragma once

#include <longstride/base/scaling.hpp>
#include <longstride/elementwise/dense_columns.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail::spmv {

/// The vectors of one pass over the matrix.
template <class Scalar>
struct SpmvPass {
  /// Two neighbours in a row of x or y, which move in one instruction.
  struct alignas(2 * sizeof(Scalar)) Pair {
    Scalar first;
    Scalar second;
  };
  /// What a lane takes of a row that has pairs. Other types do not use them.
  static constexpr int pack = sizeof(Pair) == sizeof(Chunk) ? 2 : 1;

  Scalar alpha;
  Scalar beta;
  DenseColumns x;
  DenseColumns y;

  /// Whether neighbouring lanes should take the neighbouring elements of a row of x.
  [[nodiscard]] bool reads_rows_of_x() const {
    return x.is_row_major() && x.count >= tuning::fewest_across;
  }

  LONGSTRIDE_INLINE static bool has_pairs(const DenseColumns& vectors) {
    const Index address_bits = reinterpret_cast<std::intptr_t>(vectors.data) | vectors.row_stride;
    return vectors.column_stride == bytes_of<Scalar> && (vectors.count & 1) == 0 &&
           (address_bits & (bytes_of<Pair> - 1)) == 0;
  }

  LONGSTRIDE_INLINE static Pair pair_at(const std::byte* address) {
    return *reinterpret_cast<const Pair*>(address);
  }

  LONGSTRIDE_INLINE void finish_row(Index row, Index column, const Scalar& sum) const {
    Scalar result = scaled(alpha, sum);
    if (beta != Scalar{}) result = with_old(result, y.load<Scalar>(row, column));
    store_value(result, y.address(row, column));
  }

  /// As linear_combination(), for a beta that is not zero. One branch a row is all that short rows
  /// can bear.
  [[nodiscard]] LONGSTRIDE_INLINE Scalar with_old(const Scalar& scaled_sum,
                                                  const Scalar& old) const {
    return alpha == Scalar{} ? times(beta, old) : scaled_sum + times(beta, old);
  }

  /// `column` is even.
  LONGSTRIDE_INLINE void finish_pair(Index row, Index column, const Pair& sums) const {
    if (!has_pairs(y)) {
      finish_row(row, column, sums.first);
      finish_row(row, column + 1, sums.second);
      return;
    }
    Pair result{scaled(alpha, sums.first), scaled(alpha, sums.second)};
    if (beta != Scalar{}) {
      const Pair old = pair_at(y.address(row, column));
      result = {with_old(result.first, old.first), with_old(result.second, old.second)};
    }
    *reinterpret_cast<Pair*>(y.address(row, column)) = result;
  }
};

}  // namespace longstride::detail::spmv
