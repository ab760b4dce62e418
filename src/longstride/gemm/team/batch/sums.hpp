#pragma once

// The part of a small product that a thread, or a warp with MMA, sums in its registers.

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/batch/layout.hpp>

namespace longstride::detail::gemm {

/// Where a share is among those of its team's block.
struct BatchShare {
  int matrix;
  int row;
  int column;
};

/// What the loops over k need to know about complex operands.
struct Conjugation {
  bool a = false;
  bool b = false;
  ImaginaryParts has;

  [[nodiscard]] LONGSTRIDE_INLINE bool is_plain() const { return !a && !b && has.both(); }
};

/// Where an element of A lies in scratch memory. Rows past the end repeat the last.
LONGSTRIDE_INLINE int place_of_row(const OperandTile& a, const BatchShare& share, int row, int k,
                                   const TileExtents& present) {
  return arch::kept_in_registers(share.matrix * a.matrix_pitch +
                                 smaller(row, present.rows - 1) * a.row_pitch + k * a.column_pitch);
}

/// The same for B and its columns.
LONGSTRIDE_INLINE int place_of_column(const OperandTile& b, const BatchShare& share, int k,
                                      int column, const TileExtents& present) {
  return arch::kept_in_registers(share.matrix * b.matrix_pitch + k * b.row_pitch +
                                 smaller(column, present.columns - 1) * b.column_pitch);
}

/// The rows and columns of neighbouring threads alternate.
template <class Team, class Scalar, int Rows, int Columns>
class ThreadSums {
 public:
  static constexpr int threads = 1;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;

  LONGSTRIDE_INLINE ThreadSums(const Team&, const BatchLayout& layout, const BatchShare& share)
      : layout_(layout), share_(share) {}

  [[nodiscard]] LONGSTRIDE_INLINE int row(int r) const { return share_.row + r * layout_.down; }
  [[nodiscard]] LONGSTRIDE_INLINE int column(int j) const {
    return share_.column + j * layout_.across;
  }
  [[nodiscard]] LONGSTRIDE_INLINE Scalar operator()(int r, int j) const { return sums_[r][j]; }

  LONGSTRIDE_INLINE void add(const std::byte* a, const std::byte* b, const TileExtents& present,
                             int k_count, const Conjugation& conjugation) {
    if constexpr (is_complex<Scalar>) {
      if (!conjugation.is_plain()) return main_loop(a, b, present, k_count, conjugation);
    }
    main_loop(a, b, present, k_count, {});
  }

 private:
  LONGSTRIDE_INLINE void main_loop(const std::byte* a, const std::byte* b,
                                   const TileExtents& present, int k_count,
                                   const Conjugation& conjugation) {
    int lefts[Rows];
    int rights[Columns];
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Rows; ++r) lefts[r] = place_of_row(layout_.a, share_, row(r), 0, present);
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Columns; ++j)
      rights[j] = place_of_column(layout_.b, share_, 0, column(j), present);
    LONGSTRIDE_NO_UNROLL
    for (int k = 0; k < k_count; ++k, a += layout_.a.column_pitch, b += layout_.b.row_pitch) {
      Scalar right[Columns];
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Columns; ++j) {
        right[j] =
            to_operand<Scalar>(conjugation.b, *reinterpret_cast<const Scalar*>(b + rights[j]));
      }
      LONGSTRIDE_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const auto left =
            to_operand<Scalar>(conjugation.a, *reinterpret_cast<const Scalar*>(a + lefts[r]));
        LONGSTRIDE_UNROLL
        for (int j = 0; j < Columns; ++j) add_product(sums_[r][j], left, right[j], conjugation.has);
      }
    }
  }

  const BatchLayout& layout_;
  BatchShare share_;
  Scalar sums_[Rows][Columns]{};
};

/// For double and its complex type. The fragments of neighbouring warps' columns alternate.
template <class Team, class Scalar, int Rows, int Columns>
class WarpSums {
  using Fragments = typename Team::Fragments;
  static constexpr int side = Fragments::side;
  static constexpr int results = Fragments::results;
  static constexpr int down = Rows / (2 * side);
  static constexpr int across = Columns / side;
  static constexpr int parts = is_complex<Scalar> ? 2 : 1;

 public:
  static constexpr int threads = Team::lanes;
  static constexpr int rows = 2 * down;
  static constexpr int columns = across * results;

  LONGSTRIDE_INLINE WarpSums(const Team& team, const BatchLayout& layout, const BatchShare& share)
      : team_(team), layout_(layout), share_(share) {}

  [[nodiscard]] LONGSTRIDE_INLINE int row(int r) const {
    return share_.row * Rows + r * side + Fragments::group(team_.lane());
  }
  [[nodiscard]] LONGSTRIDE_INLINE int column(int j) const {
    return first_column(j / results) +
           Fragments::result_column(Fragments::k_of(team_.lane()), j % results);
  }
  [[nodiscard]] LONGSTRIDE_INLINE Scalar operator()(int r, int j) const {
    const auto& sums = sums_[r / 2][j / results];
    const int which = r % 2 * results + j % results;
    if constexpr (is_complex<Scalar>) {
      return {sums[0][which], sums[1][which]};
    } else {
      return sums[0][which];
    }
  }

  LONGSTRIDE_INLINE void add(const std::byte* a, const std::byte* b, const TileExtents& present,
                             int k_count, const Conjugation& conjugation) {
    const int lane_k = Fragments::k_of(team_.lane());
    const int group = Fragments::group(team_.lane());
    int lefts[rows];
    int rights[across];
    const int a_step = 4 * layout_.a.column_pitch;
    const int b_step = 4 * layout_.b.row_pitch;
    LONGSTRIDE_UNROLL
    for (int r = 0; r < rows; ++r)
      lefts[r] = place_of_row(layout_.a, share_, row(r), lane_k, present);
    LONGSTRIDE_UNROLL
    for (int j = 0; j < across; ++j)
      rights[j] = place_of_column(layout_.b, share_, lane_k, first_column(j) + group, present);
    LONGSTRIDE_NO_UNROLL
    for (int k = 0; k < k_count; k += 4, a += a_step, b += b_step) {
      Scalar left[rows]{};
      Scalar right[across]{};
      if (k + lane_k < k_count) {
        LONGSTRIDE_UNROLL
        for (int r = 0; r < rows; ++r) left[r] = *reinterpret_cast<const Scalar*>(a + lefts[r]);
        LONGSTRIDE_UNROLL
        for (int j = 0; j < across; ++j) right[j] = *reinterpret_cast<const Scalar*>(b + rights[j]);
      }
      LONGSTRIDE_UNROLL
      for (int j = 0; j < across; ++j) {
        const bool wanted = first_column(j) < present.columns;
        LONGSTRIDE_UNROLL
        for (int i = 0; i < down; ++i) {
          multiply(sums_[i][j], to_operand<Scalar>(conjugation.a, left[2 * i]),
                   to_operand<Scalar>(conjugation.a, left[2 * i + 1]),
                   to_operand<Scalar>(conjugation.b, right[j]), conjugation.has, wanted);
        }
      }
    }
  }

 private:
  [[nodiscard]] LONGSTRIDE_INLINE int first_column(int fragment) const {
    return (share_.column + fragment * layout_.across) * side;
  }

  LONGSTRIDE_INLINE void multiply(double (&sums)[parts][2 * results], const Scalar& top,
                                  const Scalar& bottom, const Scalar& right,
                                  [[maybe_unused]] ImaginaryParts has, bool wanted) const {
    if constexpr (is_complex<Scalar>) {
      const double negated = flip_sign(right.imag(), ~std::uint64_t{0});
      team_.double_mma(sums[0], top.real(), bottom.real(), right.real(), wanted);
      team_.double_mma(sums[1], top.real(), bottom.real(), right.imag(), wanted && has.b);
      team_.double_mma(sums[0], top.imag(), bottom.imag(), negated, wanted && has.both());
      team_.double_mma(sums[1], top.imag(), bottom.imag(), right.real(), wanted && has.a);
    } else {
      team_.double_mma(sums[0], top, bottom, right, wanted);
    }
  }

  const Team& team_;
  const BatchLayout& layout_;
  BatchShare share_;
  double sums_[down][across][parts][2 * results]{};
};

}  // namespace longstride::detail::gemm
