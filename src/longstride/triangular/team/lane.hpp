#pragma once

#include <longstride/triangular/plan.hpp>

namespace longstride::detail::triangular {

/// Int is Index, or int for a narrow schedule, which halves the registers that indices take.
template <class Int>
LONGSTRIDE_INLINE Int index_at(IndexArray array, Int i) {
  if constexpr (sizeof(Int) == 4) {
    return static_cast<const Int*>(array.data)[i];
  } else {
    return array[i];
  }
}

/// A lane's part of a slice. With 2^packs_shift packs of columns, that many warps share the slice.
template <class Int>
struct SliceLane {
  Int position = 0;
  int pack = 0;
  int lanes = 1;  ///< Of its row, and so the stride of its entries.
  bool has_row = false;
  bool leads = false;  ///< It is its row's first lane.
  Int entry = 0;
  Int end = 0;

  SliceLane() = default;

  template <class Team>
  LONGSTRIDE_INLINE SliceLane(const Team& team, const Slice& slice, IndexArray offsets,
                              int packs_shift)
      : lanes(1 << slice.lanes_shift) {
    const int in_slice = team.thread() & ((Team::lanes << packs_shift) - 1);
    const int row = in_slice >> (slice.lanes_shift + packs_shift);
    position = static_cast<Int>(slice.first_position) + row;
    pack = in_slice >> slice.lanes_shift & ((1 << packs_shift) - 1);
    has_row = row < slice.row_count;
    if (!has_row) return;
    const int in_row = in_slice & (lanes - 1);
    leads = in_row == 0;
    entry = index_at(offsets, position) + static_cast<Int>(slice.piece) * Int{piece_entries};
    end = index_at(offsets, position + 1);
    if (slice.kind == Slice::Kind::piece) end = entry + Int{piece_entries};
    entry += in_row;
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool has_entries() const { return entry < end; }
};

}  // namespace longstride::detail::triangular
