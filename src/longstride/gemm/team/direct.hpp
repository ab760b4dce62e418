#pragma once

#include <longstride/core/divisor.hpp>
#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/choice.hpp>

namespace longstride::detail {

/// A thread makes Rows x Columns elements of C straight from memory, Depth steps of k at a time.
/// Where a product uses few elements twice, the cache does what scratch memory would, with less
/// work. Nothing is selected or converted.
template <class Team, class Scalar, int Rows, int Columns, int Depth, int Teams>
class DirectProduct {
 public:
  static constexpr int threads = direct_threads;
  static constexpr int teams_per_processor = Teams;
  static constexpr int scratch_bytes = 0;

  /// Threads stand side by side across `neighbours` matrices, a power of two, and then down rows.
  DirectProduct(const Product& product, int neighbours)
      : update_(product),
        product_(product),
        down_(ceil_div(product.m(), Rows)),
        across_(ceil_div(product.n(), Columns)),
        shift_(arch::ceil_log2(neighbours)) {}

  [[nodiscard]] Index teams() const {
    return ceil_div(
        round_up(product_.count(), Index{1} << shift_) * down_.value() * across_.value(), threads);
  }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Index group = (team.rank() * threads + team.thread()) >> shift_;
    const Index row = down_.take_digit(group);
    const Index column = across_.take_digit(group) * Columns;
    const Index matrix = (group << shift_) + (team.thread() & ((1 << shift_) - 1));
    if (matrix >= product_.count()) return;
    bool has_row[Rows];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Rows; ++r) has_row[r] = r == 0 || row < product_.m() - r * down_.value();
    const auto columns = static_cast<int>(smaller<Index>(product_.n() - column, Columns));
    const auto start = [&](const Operand& operand, Index at_row, Index at_column) {
      return operand.data + (matrix * operand.matrices.stride + at_row * operand.rows.stride +
                             at_column * operand.columns.stride);
    };

    Scalar sums[Rows][Columns]{};
    accumulate(start(product_.a, row, 0), start(product_.b, 0, column), has_row, columns, sums);
    std::byte* c = start(product_.c, row, column);
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Rows; ++r, c += down_.value() * product_.c.rows.stride) {
      if (!has_row[r]) break;
      std::byte* elements[Columns];
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Columns; ++j) elements[j] = c + j * product_.c.columns.stride;
      update_(elements, [&](int j) { return j < columns; }, [&](int j) { return sums[r][j]; });
    }
  }

 private:
  LONGSTRIDE_INLINE void accumulate(const std::byte* a, const std::byte* b,
                                    const bool (&has_row)[Rows], int columns,
                                    Scalar (&sums)[Rows][Columns]) const {
    const auto load = [](const Operand& operand, const std::byte* from, bool present) {
      return present ? to_factor<Scalar>(operand.conjugate, *reinterpret_cast<const Scalar*>(from))
                     : Scalar{};
    };
    LONGSTRIDE_NO_UNROLL
    for (Index depths = product_.k(); depths > 0; depths -= Depth) {
      Scalar left[Depth][Rows];
      Scalar right[Depth][Columns];
      LONGSTRIDE_UNROLL
      for (int d = 0; d < Depth; ++d, a += product_.a.columns.stride, b += product_.b.rows.stride) {
        const bool has_depth = d == 0 || d < depths;
        LONGSTRIDE_UNROLL
        for (int r = 0; r < Rows; ++r) {
          left[d][r] = load(product_.a, a + r * down_.value() * product_.a.rows.stride,
                            has_depth && has_row[r]);
        }
        LONGSTRIDE_UNROLL
        for (int j = 0; j < Columns; ++j) {
          right[d][j] = load(product_.b, b + j * product_.b.columns.stride,
                             has_depth && (j == 0 || j < columns));
        }
      }
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Depth * Rows; ++i) {
        LONGSTRIDE_UNROLL
        for (int j = 0; j < Columns; ++j) {
          add_product(sums[i % Rows][j], left[i / Rows][i % Rows], right[i / Rows][j]);
        }
      }
    }
  }

  Update<Scalar, Scalar> update_;
  Operands product_;
  Divisor down_;
  Divisor across_;
  int shift_;
};

}  // namespace longstride::detail
