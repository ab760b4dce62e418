#pragma once

// Writes a block of sums from scratch memory to C, with threads side by side along the axis of C
// that is closer in memory.

#include <longstride/gemm/elements.hpp>

namespace longstride::detail::gemm {

/// The block has Slices partial sums of Rows x Columns, which are added in their order.
template <class Team, class Scalar, int Rows, int Columns, int WarpsK, int Threads>
class Epilogue {
  static constexpr int bytes = sizeof(Scalar);
  static constexpr int per_thread = larger(1, Rows* Columns / Threads);

 public:
  static constexpr int pitch = Rows + 16 / bytes;
  static constexpr int partial_size = Columns * pitch;
  static constexpr int scratch_bytes = WarpsK * partial_size * bytes;

  struct Block {
    std::byte* c;
    Index first_row;
    Index first_column;
    int rows;
    int columns;
  };

  explicit Epilogue(const Product& product)
      : update_(product),
        conjugate_(product.b.conjugate),
        along_rows_(product.c.rows.is_closer_than(product.c.columns)),
        along_(along_rows_ ? product.c.rows : product.c.columns),
        across_(along_rows_ ? product.c.columns : product.c.rows),
        line_shift_(arch::ceil_log2(smaller<Index>(along_.extent, along_rows_ ? Rows : Columns))),
        is_plain_(across_.selection == nullptr && product.alpha.imaginary == 0 &&
                  product.beta.imaginary == 0),
        alpha_(static_cast<RealOf<Scalar>>(product.alpha.real)),
        beta_(static_cast<RealOf<Scalar>>(product.beta.real)) {}

  /// Brings a block of any size near, if it will be read.
  LONGSTRIDE_INLINE void prefetch(const Team& team, const Block& block) const {
    if (!update_.reads_c() || along_.stride != bytes || along_.selection != nullptr) return;
    constexpr int per_line = 8;
    constexpr int spacing = 128;
    const Walk walk = walk_of(block);
    LONGSTRIDE_NO_UNROLL
    for (int line = team.thread() / per_line; line < walk.lines; line += Threads / per_line) {
      const std::byte* start =
          block.c + walk.first_position * bytes + across_.offset(walk.first_line + line);
      LONGSTRIDE_NO_UNROLL
      for (int done = team.thread() % per_line * spacing; done < walk.positions * bytes + spacing;
           done += per_line * spacing) {
        team.prefetch(start + smaller(done, (walk.positions - 1) * bytes));
      }
    }
  }

  LONGSTRIDE_INLINE void write(const Team& team, const Block& block, const Scalar* sums) const {
    constexpr int count = smaller(bytes == 16 ? 4 : 8, int{per_thread});
    const Walk walk = walk_of(block);
    const int position = team.thread() & ((1 << line_shift_) - 1);
    if (position >= walk.positions) return;
    const int lines_apart = Threads >> line_shift_;
    const int first_line = team.thread() >> line_shift_;
    const int place_stride = lines_apart * (along_rows_ ? pitch : 1);
    const Index line_stride = lines_apart * across_.stride;
    sums += along_rows_ ? first_line * pitch + position : position * pitch + first_line;
    std::byte* start = block.c + along_.offset(walk.first_position + position);
    std::byte* next = start + (walk.first_line + first_line) * across_.stride;

    int line = first_line;
    if (per_thread > 8 && is_plain_) {
      if (update_.reads_c()) {
        write_plainly<smaller(per_thread / 2, 2 * count), true>(walk.lines, line, sums, next);
      } else {
        write_plainly<count, false>(walk.lines, line, sums, next);
      }
    }
    LONGSTRIDE_NO_UNROLL
    for (; line < walk.lines; line += count * lines_apart) {
      std::byte* elements[count];
      if (across_.selection == nullptr) {
        LONGSTRIDE_UNROLL
        for (int i = 0; i < count; ++i, next += line_stride) elements[i] = next;
      } else {
        LONGSTRIDE_UNROLL
        for (int i = 0; i < count; ++i) {
          elements[i] = start + across_.clamped_offset(walk.first_line + (line + i * lines_apart));
        }
      }
      update_(
          elements, [&](int i) { return line + i * lines_apart < walk.lines; },
          [&](int i) { return total(sums + i * place_stride); });
      sums += count * place_stride;
    }
  }

 private:
  struct Walk {
    Index first_position;
    Index first_line;
    int positions;
    int lines;
  };

  [[nodiscard]] LONGSTRIDE_INLINE Walk walk_of(const Block& block) const {
    return along_rows_ ? Walk{block.first_row, block.first_column, block.rows, block.columns}
                       : Walk{block.first_column, block.first_row, block.columns, block.rows};
  }

  /// Whole groups of Count lines, in a third of the instructions. With a short k, these set the
  /// time.
  template <int Count, bool ReadsC>
  LONGSTRIDE_INLINE void write_plainly(int lines, int& line, const Scalar*& sums,
                                       std::byte*& next) const {
    const int lines_apart = Threads >> line_shift_;
    const int place_stride = lines_apart * (along_rows_ ? pitch : 1);
    const Index line_stride = lines_apart * across_.stride;
    LONGSTRIDE_NO_UNROLL
    for (; line + (Count - 1) * lines_apart < lines; line += Count * lines_apart) {
      Scalar old[Count]{};
      LONGSTRIDE_UNROLL
      for (int i = 0; i < (ReadsC ? Count : 0); ++i)
        old[i] = load_value<Scalar>(next + i * line_stride);
      Scalar values[Count];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i, sums += place_stride) {
        values[i] = alpha_ * total(sums);
        if constexpr (ReadsC) values[i] += beta_ * old[i];
      }
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i, next += line_stride) store_value(values[i], next);
    }
  }

  /// The tiled kernel never conjugates B: A conj(B) is the conjugate of conj(A) B.
  [[nodiscard]] LONGSTRIDE_INLINE Scalar total(const Scalar* first) const {
    Scalar sum = *first;
    LONGSTRIDE_UNROLL
    for (Index warp_k = 1; warp_k < WarpsK; ++warp_k) sum += first[warp_k * partial_size];
    return to_operand<Scalar>(conjugate_, sum);
  }

  Update<Scalar, Scalar> update_;
  bool conjugate_;
  bool along_rows_;
  Axis along_;
  Axis across_;
  int line_shift_;
  bool is_plain_;  ///< Lines are not selected, and alpha and beta are real.
  RealOf<Scalar> alpha_;
  RealOf<Scalar> beta_;
};

}  // namespace longstride::detail::gemm
