#pragma once

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/batch_tile.hpp>
#include <longstride/gemm/team/choice.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// A team multiplies several small matrices at once, a thread a few rows and columns at a time.
/// Everything passes through scratch memory, so any axis may be the fastest. It reads all of k
/// before it writes, so C may be A if a block spans it.
template <class Team, class Scalar, int Rows, int Columns, int Teams>
class SmallBatchProduct {
 public:
  static constexpr int threads = small_batch_threads;
  static constexpr int teams_per_processor = Teams;
  static constexpr int scratch_bytes = small_batch_scratch(Teams);

  SmallBatchProduct(const Product& product, const TeamBlock& block)
      : update_(product),
        a_(product.a, {block.matrices, block.rows, block.k}, threads),
        b_(product.b, {block.matrices, block.k, block.columns}, threads),
        c_(product.c, {block.matrices, block.rows, block.columns}, threads),
        block_(block),
        blocks_down_(ceil_div(product.m(), block.rows)),
        blocks_across_(ceil_div(product.n(), block.columns)),
        threads_down_(static_cast<int>(ceil_div(block.rows, Rows))),
        threads_across_(static_cast<int>(ceil_div(block.columns, Columns))),
        shares_(block.matrices * threads_down_ * threads_across_),
        by_matrices_(block.matrices),
        by_threads_down_(threads_down_),
        imaginary_parts_(product.imaginary_parts()) {}

  [[nodiscard]] Index teams() const {
    return ceil_div(c_.operand().matrices.extent, block_.matrices) * blocks_down_.value() *
           blocks_across_.value();
  }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Operand& a = a_.operand();
    const Operand& b = b_.operand();
    const Operand& c = c_.operand();
    Index group = team.rank();
    const Span rows = tile(c.rows.extent, block_.rows, blocks_down_.take_digit(group));
    const Span columns = tile(c.columns.extent, block_.columns, blocks_across_.take_digit(group));
    const Span matrices = tile(c.matrices.extent, block_.matrices, group);
    const BatchTileExtents present{static_cast<int>(matrices.size()), static_cast<int>(rows.size()),
                                   static_cast<int>(columns.size())};

    auto* scratch = team.template scratch<Scalar>();
    Scalar* results = scratch + (a_.size + b_.size);
    const std::byte* next_a =
        a.data + (matrices.begin * a.matrices.stride + rows.begin * a.rows.stride);
    const std::byte* next_b =
        b.data + (matrices.begin * b.matrices.stride + columns.begin * b.columns.stride);
    LONGSTRIDE_NO_UNROLL
    for (Index left = a.columns.extent; left > 0; left -= block_.k) {
      const auto k_count = static_cast<int>(smaller<Index>(left, block_.k));
      load(team, a_, next_a, {present.matrices, present.rows, k_count}, scratch);
      load(team, b_, next_b, {present.matrices, k_count, present.columns}, scratch + a_.size);
      next_a += k_count * a.columns.stride;
      next_b += k_count * b.rows.stride;
      if constexpr (Team::copies_async) {
        team.commit_copies();
        team.template wait_for_copies<0>();
      }
      team.barrier();
      LONGSTRIDE_NO_UNROLL
      for (int share = team.thread(); share < shares_; share += threads) {
        multiply(scratch, results, share, present, k_count, left < a.columns.extent);
      }
      team.barrier();
    }
    std::byte* first = c.data + (matrices.begin * c.matrices.stride + rows.begin * c.rows.stride +
                                 columns.begin * c.columns.stride);
    c_.for_each_run<4, threads>(
        team.thread(), first, present,
        [&](int place, int pitch, const auto& elements, const auto& is_present) {
          update_(elements, is_present, [&](int i) { return results[place + i * pitch]; });
        });
  }

 private:
  LONGSTRIDE_INLINE static void load(const Team& team, const BatchTile& region,
                                     const std::byte* first, BatchTileExtents present,
                                     Scalar* scratch) {
    with_stored_type<Scalar>(region.operand().type, [&]<class Stored>(Stored) {
      if constexpr (Team::copies_async && std::is_same_v<Stored, Scalar>) {
        start_copies(team, region, first, present, scratch);
      } else {
        load_now<Stored>(team, region, first, present, scratch);
      }
    });
  }

  LONGSTRIDE_INLINE static void start_copies(const Team& team, const BatchTile& region,
                                             const std::byte* first, BatchTileExtents present,
                                             Scalar* scratch) {
    constexpr int count = 4;
    region.for_each_run<count, threads>(
        team.thread(), first, present,
        [&](int place, int pitch, const auto& from, const auto& is_present) {
          LONGSTRIDE_UNROLL
          for (int i = 0; i < count; ++i) {
            team.copy_async(scratch + (place + i * pitch), reinterpret_cast<const Scalar*>(from[i]),
                            true, is_present(i));
          }
        });
  }

  template <class Stored>
  LONGSTRIDE_INLINE static void load_now(const Team& team, const BatchTile& region,
                                         const std::byte* first, BatchTileExtents present,
                                         Scalar* scratch) {
    constexpr int count = 8;
    region.for_each_run<count, threads>(
        team.thread(), first, present,
        [&](int place, int pitch, const auto& from, const auto& is_present) {
          Scalar values[count];
          load_widened<Stored>(region.operand().type, from, is_present, values);
          LONGSTRIDE_UNROLL
          for (int i = 0; i < count; ++i) {
            if (is_present(i)) scratch[place + i * pitch] = values[i];
          }
        });
  }

  /// One thread's sums wait in `results` for the next steps of k, and then for their way to C.
  LONGSTRIDE_INLINE void multiply(const Scalar* scratch, Scalar* results, int share,
                                  BatchTileExtents present, int k_count, bool continues) const {
    int column = share;
    const int matrix = by_matrices_.take_digit(column);
    const int row = by_threads_down_.take_digit(column);
    if (matrix >= present.matrices) return;
    Scalar sums[Rows][Columns]{};
    with_imaginary_parts<Scalar>(imaginary_parts_, [&](ImaginaryParts has) {
      main_loop(scratch, matrix, row, column, present, k_count, has, sums);
    });
    results += matrix * c_.matrix_pitch + row * c_.row_pitch + column * c_.column_pitch;
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Columns; ++j, results += threads_across_ * c_.column_pitch) {
      if (column + j * threads_across_ >= present.columns) break;
      LONGSTRIDE_UNROLL
      for (int r = 0; r < Rows; ++r) {
        if (row + r * threads_down_ >= present.rows) continue;
        const int place = r * threads_down_ * c_.row_pitch;
        Scalar& result = results[place];
        result = continues ? result + sums[r][j] : sums[r][j];
      }
    }
  }

  /// Rows and columns past the end repeat the last.
  LONGSTRIDE_INLINE void main_loop(const Scalar* scratch, int matrix, int row, int column,
                                   BatchTileExtents present, int k_count, ImaginaryParts has,
                                   Scalar (&sums)[Rows][Columns]) const {
    int rows[Rows];
    int columns[Columns];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Rows; ++r) {
      rows[r] = matrix * a_.matrix_pitch +
                smaller(row + r * threads_down_, present.rows - 1) * a_.row_pitch;
    }
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Columns; ++j) {
      columns[j] = a_.size + matrix * b_.matrix_pitch +
                   smaller(column + j * threads_across_, present.columns - 1) * b_.column_pitch;
    }
    LONGSTRIDE_NO_UNROLL
    for (int k = 0; k < k_count; ++k) {
      const Scalar* a = scratch + k * a_.column_pitch;
      const Scalar* b = scratch + k * b_.row_pitch;
      Scalar right[Columns];
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Columns; ++j) {
        right[j] = to_operand<Scalar>(b_.operand().conjugate, b[columns[j]]);
      }
      LONGSTRIDE_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const auto left = to_operand<Scalar>(a_.operand().conjugate, a[rows[r]]);
        LONGSTRIDE_UNROLL
        for (int j = 0; j < Columns; ++j) add_product(sums[r][j], left, right[j], has);
      }
    }
  }

  Update<Scalar, Scalar> update_;
  BatchTile a_;
  BatchTile b_;
  BatchTile c_;
  TeamBlock block_;
  Divisor blocks_down_;
  Divisor blocks_across_;
  int threads_down_;
  int threads_across_;
  int shares_;
  SmallDivisor by_matrices_;
  SmallDivisor by_threads_down_;
  ImaginaryParts imaginary_parts_;
};

}  // namespace longstride::detail::gemm
