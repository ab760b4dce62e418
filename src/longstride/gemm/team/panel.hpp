#pragma once

// One stage of one operand of the tiled kernel: Width rows of A, or columns of B, by Depth steps
// of k, in scratch memory. Its layout is the same whatever the operand's is.

#include <longstride/arch/bits.hpp>
#include <longstride/arch/teams.hpp>
#include <longstride/gemm/elements.hpp>

namespace longstride::detail {

template <class Scalar, int Width, int Depth>
struct Panel {
  static constexpr int per_vector = 16 / static_cast<int>(sizeof(Scalar));
  /// Thirty-two bytes of padding put the four depths that a warp reads into different banks.
  static constexpr int pitch = Width + 2 * per_vector;
  static constexpr int size = Depth * pitch;

  /// The row that is number `r` of lane group `g`. Neighbours come in one 16-byte read.
  LONGSTRIDE_INLINE static constexpr int row_of(int g, int r) {
    return r / per_vector * 8 * per_vector + g * per_vector + r % per_vector;
  }

  /// `start` points at the lane's row 0, at its depth.
  template <int Count>
  LONGSTRIDE_INLINE static void read(const Scalar* start, Scalar (&rows)[Count]) {
    struct alignas(16) Vector {
      Scalar element[per_vector];
    };
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Count; r += per_vector) {
      const Vector vector = *reinterpret_cast<const Vector*>(start + row_of(0, r));
      LONGSTRIDE_UNROLL
      for (int e = 0; e < per_vector; ++e) rows[r + e] = vector.element[e];
    }
  }
};

/// A thread's part in filling successive panels. It copies single elements, one depth of a few
/// rows, so strides, alignment and gathers all cost the same. The operand's columns are k.
template <class Scalar, int Width, int Depth, int Threads, bool Converts>
class PanelLoader {
 public:
  LONGSTRIDE_INLINE PanelLoader(const Operand& operand, Index first_row, Span depths, int thread) {
    const bool along_rows = operand.rows.is_closer_than(operand.columns);
    const int row = along_rows ? thread % rows_apart : thread / Depth;
    const int depth = along_rows ? thread / rows_apart : thread % Depth;
    place_ = depth * Panel<Scalar, Width, Depth>::pitch + row;
    LONGSTRIDE_UNROLL
    for (int r = 0; r < count; ++r) {
      rows_[r] =
          arch::kept_in_registers(operand.rows.clamped_offset(first_row + (row + r * rows_apart)));
    }
    depth_ = depths.begin + depth;
    look_ahead(operand, depths.end);
  }

  /// Depths past the end are filled with zeros.
  template <class Team>
  LONGSTRIDE_INLINE void load_next(const Team& team, const Operand& operand, Index depth_end,
                                   Scalar* panel) {
    const bool present = depth_ < depth_end;
    const std::byte* start =
        operand.data + arch::kept_in_registers(column_ * operand.columns.stride);
    LONGSTRIDE_UNROLL
    for (int r = 0; r < count; ++r) {
      Scalar* to = panel + (place_ + r * rows_apart);
      if constexpr (Converts) {
        *to = present ? load_element<Scalar, true>(operand.type, start + rows_[r]) : Scalar{};
      } else {
        team.copy_async(to, reinterpret_cast<const Scalar*>(start + rows_[r]), present);
      }
    }
    depth_ += Depth;
    look_ahead(operand, depth_end);
  }

 private:
  static constexpr int rows_apart = Threads / Depth;
  static constexpr int count = Width / rows_apart;
  static_assert(count * rows_apart == Width);

  /// A gathered depth needs a load of its own, which then has a whole stage to arrive.
  LONGSTRIDE_INLINE void look_ahead(const Operand& operand, Index depth_end) {
    column_ = operand.columns.index(smaller(depth_, depth_end - 1));
  }

  Index rows_[count];
  Index depth_;
  Index column_;
  int place_;
};

}  // namespace longstride::detail
