#pragma once

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/tail_sums.hpp>

namespace longstride::detail::gemm {

/// A matrix times one column, all of C's type, and nothing selected. A team's threads form a grid
/// over rows and k, side by side along the axis of A that is closer in memory. Each loads Rows x
/// Steps elements at once. If k is cut, the last team of a tile to arrive adds up its parts.
template <class Team, class Scalar, int Rows, int Steps, int Teams>
class MatrixVectorProduct {
  static constexpr int radix = 8;

 public:
  static constexpr int threads = matrix_vector_threads;
  static constexpr int teams_per_processor = Teams;
  static constexpr int scratch_bytes = Rows * threads * static_cast<int>(sizeof(Scalar));

  /// A tail has all tiles or none.
  MatrixVectorProduct(const Product& product, const TeamBlock& block, const Tail& tail)
      : update_(product),
        product_(product),
        tiles_(ceil_div(product.m(), block.rows)),
        part_k_(tail.tiles > 0 ? tail.steps * block.k : product.k()),
        parts_(ceil_div(product.k(), part_k_)),
        down_(block.rows / Rows),
        sharers_(block.k / Steps),
        along_k_(!product.a.rows.is_closer_than(product.a.columns)) {}

  [[nodiscard]] Index teams() const { return tiles_.value() * parts_; }

  [[nodiscard]] Index tail_tile_bytes() const { return parts_ * Rows * down_ * bytes_of<Scalar>; }
  void keep_tail_in(const TailMemory& memory) { tail_ = memory; }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const int line = along_k_ ? sharers_ : down_;
    const int row = along_k_ ? team.thread() / line : team.thread() % line;
    const int sharer = along_k_ ? team.thread() % line : team.thread() / line;
    Index part = team.rank();
    const Index tile_number = tiles_.take_digit(part);
    const Span rows = tile(product_.m(), Index{Rows} * down_, tile_number);
    // Of the tile, from the thread's first on.
    const int rows_left =
        row < down_ && sharer < sharers_ ? static_cast<int>(rows.size()) - row : 0;

    Scalar sums[Rows]{};
    const Span k_range = tile(product_.k(), part_k_, part);
    add_products(rows.begin + row, rows_left, {k_range.begin + sharer, k_range.end}, sums);
    add_sharers(team, sharer, rows_left, sums);
    if (parts_ > 1) {
      const int tile_rows = Rows * down_;
      Scalar* first =
          reinterpret_cast<Scalar*>(tail_.sums) + (tile_number * parts_ * tile_rows + row);
      LONGSTRIDE_UNROLL
      for (int r = 0; r < Rows; ++r) {
        if (sharer == 0 && r * down_ < rows_left)
          first[part * tile_rows + Index{r} * down_] = sums[r];
        sums[r] = {};
      }
      if (!team_arrives_last(team, tail_.arrivals + tile_number, parts_,
                             *team.template scratch<bool>()))
        return;
      add_parts(first, sharer, rows_left, sums);
      team.barrier();
      add_sharers(team, sharer, rows_left, sums);
    }
    std::byte* elements[Rows];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Rows; ++r)
      elements[r] = product_.c.data + (rows.begin + (row + r * down_)) * product_.c.rows.stride;
    update_(
        elements, [&](int r) { return sharer == 0 && r * down_ < rows_left; },
        [&](int r) { return sums[r]; });
  }

 private:
  /// Rows x Steps elements of which `steps_left` and `rows_left` say how many exist; else zeros.
  template <int Count>
  LONGSTRIDE_INLINE void load(const std::byte* from, Index row_stride, Index k_stride,
                              int rows_left, int steps_left, Scalar (&values)[Count]) const {
    constexpr int rows = Count / Steps;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < Steps; ++step, from += sharers_ * k_stride) {
      const int present_rows = step * sharers_ < steps_left ? rows_left : 0;
      const std::byte* element = from;
      LONGSTRIDE_UNROLL
      for (int r = 0; r < rows; ++r, element += down_ * row_stride) {
        values[step * rows + r] =
            r * down_ < present_rows ? *reinterpret_cast<const Scalar*>(element) : Scalar{};
      }
    }
  }

  LONGSTRIDE_INLINE void add_products(Index row, int rows_left, Span k_range,
                                      Scalar (&sums)[Rows]) const {
    const Operand& a = product_.a;
    const Operand& b = product_.b;
    const int round = Steps * sharers_;
    const std::byte* next_a = a.data + (row * a.rows.stride + k_range.begin * a.columns.stride);
    const std::byte* next_b = b.data + k_range.begin * b.rows.stride;
    LONGSTRIDE_NO_UNROLL
    for (Index left = k_range.size(); left > 0;
         left -= round, next_a += round * a.columns.stride, next_b += round * b.rows.stride) {
      const auto steps_left = static_cast<int>(smaller<Index>(left, round));
      Scalar of_a[Steps * Rows];
      Scalar of_b[Steps];
      load(next_a, a.rows.stride, a.columns.stride, rows_left, steps_left, of_a);
      load(next_b, 0, b.rows.stride, rows_left, steps_left, of_b);
      to_operands(a, of_a, of_a);
      to_operands(b, of_b, of_b);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Steps * Rows; ++i)
        add_product(sums[i % Rows], of_a[i], of_b[i / Rows], ImaginaryParts());
    }
  }

  LONGSTRIDE_INLINE void add_parts(const Scalar* first, int sharer, int rows_left,
                                   Scalar (&sums)[Rows]) const {
    const Index tile_rows = Index{Rows} * down_;
    LONGSTRIDE_NO_UNROLL
    for (int part = sharer; part < parts_; part += Steps * sharers_) {
      Scalar terms[Steps * Rows];
      load(reinterpret_cast<const std::byte*>(first + part * tile_rows), bytes_of<Scalar>,
           tile_rows * bytes_of<Scalar>, rows_left, static_cast<int>(parts_) - part, terms);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Steps * Rows; ++i) sums[i % Rows] += terms[i];
    }
  }

  /// Leaves the sums of each row in its first sharer.
  LONGSTRIDE_INLINE void add_sharers(const Team& team, int sharer, int rows_left,
                                     Scalar (&sums)[Rows]) const {
    Scalar* mine = team.template scratch<Scalar>() + team.thread();
    const int apart = along_k_ ? 1 : down_;
    LONGSTRIDE_NO_UNROLL
    for (int count = sharers_; count > 1;) {
      const int adders = (count + radix - 1) / radix;
      LONGSTRIDE_UNROLL
      for (int r = 0; r < Rows; ++r) {
        if (sharer >= adders && sharer < count) mine[Index{r} * threads] = sums[r];
      }
      team.barrier();
      for (int other = adders; sharer < adders && rows_left > 0 && sharer + other < count;
           other += adders) {
        LONGSTRIDE_UNROLL
        for (int r = 0; r < Rows; ++r) sums[r] += mine[r * threads + other * apart];
      }
      count = adders;
    }
  }

  Update<Scalar, Scalar> update_;
  Operands product_;
  Divisor tiles_;
  Index part_k_;
  Index parts_;
  int down_;     ///< Threads along the rows,
  int sharers_;  ///< and along k.
  bool along_k_;
  TailMemory tail_;
};

}  // namespace longstride::detail::gemm
