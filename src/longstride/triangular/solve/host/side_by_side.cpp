#include <longstride/triangular/solve/host/side_by_side.hpp>

#include <longstride/arch/host/vectors.hpp>

namespace longstride::detail::triangular {
namespace {

/// A few rows of one column at a time use whole cache lines, however the columns alias.
constexpr Index rows_at_once = 16;
constexpr int line_bytes = 16;

/// Between lines of the columns at `given` and of the rows at `packed`.
template <bool Gathers, int Bytes>
void transpose(std::byte* given, Index column_stride, std::byte* packed, Index packed_stride) {
  constexpr int side = line_bytes / Bytes;
  const std::byte* from = Gathers ? given : packed;
  Index lines[side];
  for (int i = 0; i < side; ++i) lines[i] = i * (Gathers ? column_stride : packed_stride);
  if constexpr (side == 1) {
    std::memcpy(Gathers ? packed : given, from, Bytes);
  } else {
    arch::transpose_square<Bytes>(Gathers ? packed : given, Gathers ? packed_stride : column_stride,
                                  from, lines);
  }
}

/// `all` is a copy, which stays in registers.
template <bool Gathers, int Bytes>
void move_rows(const SideBySide all, Span rows) {
  constexpr Index side = line_bytes / Bytes;
  for_each_tile(rows, rows_at_once, [&](Span tile) {
    std::byte* const given = all.given + tile.begin * all.row_stride;
    std::byte* const packed = all.packed + tile.begin * all.packed_stride;
    if (Gathers && all.columns * Bytes < all.packed_stride) {
      std::memset(packed, 0, static_cast<std::size_t>(tile.size() * all.packed_stride));
    }
    Index c = 0;
    if (tile.size() == rows_at_once && all.row_stride == Bytes) {
      for (; all.columns - c >= side; c += side) {
        for (Index r = 0; r < rows_at_once; r += side) {
          transpose<Gathers, Bytes>(given + c * all.column_stride + r * Bytes, all.column_stride,
                                    packed + r * all.packed_stride + c * Bytes, all.packed_stride);
        }
      }
    }
    for (; c < all.columns; ++c) {
      for (Index r = 0; r < tile.size(); ++r) {
        std::byte* const cell = given + c * all.column_stride + r * all.row_stride;
        std::byte* const place = packed + r * all.packed_stride + c * Bytes;
        std::memcpy(Gathers ? place : cell, Gathers ? cell : place, Bytes);
      }
    }
  });
}

template <bool Gathers>
void move_any(const SideBySide& all, Span rows) {
  (all.element_bytes == 4   ? move_rows<Gathers, 4>
   : all.element_bytes == 8 ? move_rows<Gathers, 8>
                            : move_rows<Gathers, 16>)(all, rows);
}

}  // namespace

void SideBySide::gather(Span rows) const { move_any<true>(*this, rows); }

void SideBySide::scatter(Span rows) const { move_any<false>(*this, rows); }

}  // namespace longstride::detail::triangular
