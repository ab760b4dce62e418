#pragma once

#include <longstride/gemm/team/async_copies.hpp>

namespace longstride::detail::gemm {

/// As StridedCopies, for an operand in chunks that may be selected. Only its lines can be, since
/// the elements of a chunk are neighbours. With MayGatherK those may be steps of k, which are
/// looked up a k-tile early, so that no warp waits for them.
template <class Cursor, bool MayGatherK>
class GatheredCopies {
  static_assert(Cursor::has_chunk_for_each_thread);
  static constexpr int chunks = Cursor::most_chunks;

 public:
  LONGSTRIDE_INLINE GatheredCopies(Cursor& cursor, Index first_k)
      : cursor_(cursor),
        start_(cursor.next),
        k_tile_stride_(cursor.source.k_tile_stride),
        apart_(arch::kept_in_registers(cursor.source.gathers_k() ? 1 << cursor.source.lines_shift
                                                                 : 0)) {
    const auto& source = cursor.source;
    const bool along_k = source.along_k;
    const Index first_line = (along_k ? cursor.first_row : first_k) + cursor.line;
    LONGSTRIDE_UNROLL
    for (int i = 0; i < chunks; ++i) {
      Index& line = lines_[i];
      line = i << source.lines_shift;
      if (source.is_selected)
        line = source.across.selection[smaller(first_line + line, source.across.extent - 1)];
      if constexpr (!MayGatherK) line = arch::kept_in_registers(line * source.across.stride);
    }
    if (!source.is_selected) return;
    start_ += ((along_k ? first_k : cursor.first_row) + cursor.position) * Cursor::bytes;
    if (along_k) {
      k_tile_stride_ = Cursor::tile_k * Cursor::bytes;
    } else {
      selection_ = source.across.selection + first_line;
    }
  }

  template <class Team, class Element>
  LONGSTRIDE_INLINE void start_share(const Team& team, Element* panel, int which, int shares,
                                     bool next_is_whole) {
    const auto& source = cursor_.source;
    const bool looks_up = MayGatherK && next_is_whole && apart_ > 0;
    Element* to = panel + cursor_.place;
    LONGSTRIDE_UNROLL
    for (int i = chunks * which / shares; i < chunks * (which + 1) / shares; ++i) {
      Index& line = lines_[i];
      copy_chunk(team, to + i * source.place_stride,
                 start_ + (MayGatherK ? line * source.across.stride : line),
                 i < cursor_.whole_copies);
      if (looks_up) line = selection_[Cursor::tile_k + i * apart_];
    }
    if (which < shares - 1) return;
    start_ += k_tile_stride_;
    selection_ += looks_up ? Cursor::tile_k : 0;
    cursor_.advance();
  }

 private:
  Cursor& cursor_;
  const std::byte* start_;
  Index k_tile_stride_;
  const Index* selection_ = nullptr;  ///< Of its first line, if k is selected.
  int apart_;                         ///< Its lines in that selection, or 0.
  Index lines_[chunks]{};             ///< In bytes, without MayGatherK.
};

}  // namespace longstride::detail::gemm
