#pragma once

// One stage of one operand of the tiled kernel: Width rows of A, or columns of B, by Depth steps
// of k, in scratch memory. Its layout is the same whatever the operand's is.

#include <longstride/arch/bits.hpp>
#include <longstride/gemm/elements.hpp>

namespace longstride::detail {

/// A warp reads Depths depths at once, with Groups groups of lanes that take Count rows each.
template <class Element, int Width, int Depth, int Depths, int Groups, int Count>
struct Panel {
  using Scalar = Element;
  static constexpr int width = Width;
  static constexpr int depth = Depth;
  static constexpr int per_chunk = 16 / static_cast<int>(sizeof(Scalar));
  static constexpr int per_vector = smaller(per_chunk, Count);
  /// Padding puts the depths that a warp reads or writes together into different banks.
  static constexpr int pitch = Width + (Depths > 1 ? 2 : 1) * per_chunk;
  static constexpr int size = Depth * pitch;

  /// The row that is number `r` of lane group `g`. Neighbours come in one read.
  LONGSTRIDE_INLINE static constexpr int row_of(int g, int r) {
    return r / per_vector * Groups * per_vector + g * per_vector + r % per_vector;
  }

  /// `start` points at the lane's row 0, at its depth.
  LONGSTRIDE_INLINE static void read(const Scalar* start, Scalar (&rows)[Count]) {
    struct alignas(per_vector * sizeof(Scalar)) Vector {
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
///
/// Elements that cannot be copied asynchronously wait in registers until deliver() stores them.
template <class Team, class Layout, int Threads, bool Converts>
class PanelLoader {
  using Scalar = typename Layout::Scalar;
  static constexpr int depth = Layout::depth;

 public:
  static constexpr bool is_async = Team::copies_async && !Converts;

  LONGSTRIDE_INLINE PanelLoader(const Operand& operand, Index first_row, Span depths, int thread) {
    const bool along_rows = operand.rows.is_closer_than(operand.columns);
    const int row = along_rows ? thread % rows_apart : thread / depth;
    const int own_depth = along_rows ? thread / rows_apart : thread % depth;
    place_ = own_depth * Layout::pitch + row;
    LONGSTRIDE_UNROLL
    for (int r = 0; r < count; ++r) {
      rows_[r] =
          arch::kept_in_registers(operand.rows.clamped_offset(first_row + (row + r * rows_apart)));
    }
    depth_ = depths.begin + own_depth;
    look_ahead(operand, depths.end);
  }

  /// Depths past the end are filled with zeros.
  LONGSTRIDE_INLINE void load_next([[maybe_unused]] const Team& team, const Operand& operand,
                                   Index depth_end, [[maybe_unused]] Scalar* panel) {
    const bool present = depth_ < depth_end;
    const std::byte* start =
        operand.data + arch::kept_in_registers(column_ * operand.columns.stride);
    LONGSTRIDE_UNROLL
    for (int r = 0; r < count; ++r) {
      if constexpr (is_async) {
        team.copy_async(panel + (place_ + r * rows_apart),
                        reinterpret_cast<const Scalar*>(start + rows_[r]), present);
      } else {
        held_[r] =
            present ? load_element<Scalar, Converts>(operand.type, start + rows_[r]) : Scalar{};
      }
    }
    depth_ += depth;
    look_ahead(operand, depth_end);
  }

  LONGSTRIDE_INLINE void deliver(Scalar* panel) const {
    LONGSTRIDE_UNROLL
    for (int r = 0; r < count; ++r) panel[place_ + r * rows_apart] = held_[r];
  }

 private:
  static constexpr int rows_apart = Threads / depth;
  static constexpr int count = Layout::width / rows_apart;
  static_assert(count * rows_apart == Layout::width);

  /// A gathered depth needs a load of its own, which then has a whole stage to arrive.
  LONGSTRIDE_INLINE void look_ahead(const Operand& operand, Index depth_end) {
    column_ = operand.columns.index(smaller(depth_, depth_end - 1));
  }

  Index rows_[count];
  Scalar held_[count];
  Index depth_;
  Index column_;
  int place_;
};

}  // namespace longstride::detail
