#pragma once

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/choice.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// A thread makes Rows x Columns elements of C straight from memory, TileK steps of k at a time.
/// Where a product uses few elements twice, the cache does what scratch memory would, with less
/// work. Nothing is selected.
template <class Team, class Scalar, int Rows, int Columns, int TileK, int Teams>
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
        shift_(arch::ceil_log2(neighbours)),
        converts_(product.converts()),
        imaginary_parts_(product.imaginary_parts()) {}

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
    const std::byte* a = start(product_.a, row, 0);
    const std::byte* b = start(product_.b, 0, column);
    if (converts_) {
      main_loop<true>(a, b, has_row, columns, sums);
    } else {
      main_loop<false>(a, b, has_row, columns, sums);
    }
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
  /// Count / TileK lines of an operand, `apart` bytes from one another, at TileK steps of k.
  template <bool Converts, int Count, class HasLine>
  LONGSTRIDE_INLINE static void load_lines(const Operand& operand, const std::byte* first,
                                           Index apart, Index step, Index k_left,
                                           const HasLine& has_line, Scalar (&values)[Count]) {
    constexpr int lines = Count / TileK;
    const auto load = [&]<class Stored>(Stored) {
      const std::byte* from[Count];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i) from[i] = first + i / lines * step + i % lines * apart;
      load_widened<Stored>(
          operand.type, from,
          [&](int i) { return (i < lines || i / lines < k_left) && has_line(i % lines); }, values);
    };
    if constexpr (Converts) {
      with_stored_type<Scalar>(operand.type, load);
    } else {
      load(Scalar{});
    }
    to_operands(operand, values, values);
  }

  /// Without Converts, no test of a type stands between the loads of A and those of B.
  template <bool Converts>
  LONGSTRIDE_INLINE void main_loop(const std::byte* a, const std::byte* b,
                                   const bool (&has_row)[Rows], int columns,
                                   Scalar (&sums)[Rows][Columns]) const {
    const Index a_step = product_.a.columns.stride;
    const Index b_step = product_.b.rows.stride;
    const ImaginaryParts has = Converts ? imaginary_parts_ : ImaginaryParts();
    LONGSTRIDE_NO_UNROLL
    for (Index k_left = product_.k(); k_left > 0;
         k_left -= TileK, a += TileK * a_step, b += TileK * b_step) {
      Scalar left[TileK * Rows];
      Scalar right[TileK * Columns];
      load_lines<Converts>(
          product_.a, a, down_.value() * product_.a.rows.stride, a_step, k_left,
          [&](int r) { return has_row[r]; }, left);
      load_lines<Converts>(
          product_.b, b, product_.b.columns.stride, b_step, k_left,
          [&](int j) { return j == 0 || j < columns; }, right);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < TileK * Rows; ++i) {
        LONGSTRIDE_UNROLL
        for (int j = 0; j < Columns; ++j)
          add_product(sums[i % Rows][j], left[i], right[i / Rows * Columns + j], has);
      }
    }
  }

  Update<Scalar, Scalar> update_;
  Operands product_;
  Divisor down_;
  Divisor across_;
  int shift_;
  bool converts_;
  ImaginaryParts imaginary_parts_;
};

}  // namespace longstride::detail::gemm
