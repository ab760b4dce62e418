#pragma once

// Asynchronous copies from an operand into panels. They only start here; the main loop waits.

#include <longstride/gemm/team/panel_cursor.hpp>

namespace longstride::detail::gemm {

template <class Team>
LONGSTRIDE_INLINE void copy_chunk(const Team& team, void* to, const std::byte* from, bool wanted) {
  team.copy_async(static_cast<Chunk*>(to), reinterpret_cast<const Chunk*>(from), true, wanted);
}

/// A whole k-tile of a plain operand.
template <class Team, class Cursor, class Element>
LONGSTRIDE_INLINE void copy_whole_panel(const Team& team, const Cursor& cursor, Element* panel) {
  const auto& source = cursor.source;
  Element* to = panel + cursor.place;
  const std::byte* from = cursor.next;
  const auto copy_as = [&]<class Word>(Word) {
    constexpr int count =
        larger(1, Cursor::most_copies * Cursor::bytes / static_cast<int>(sizeof(Word)));
    LONGSTRIDE_UNROLL
    for (int i = 0; i < count; ++i, from += source.line_stride, to += source.place_stride) {
      if (i >= cursor.whole_copies) continue;
      team.copy_async(reinterpret_cast<Word*>(to), reinterpret_cast<const Word*>(from), true);
    }
  };
  if constexpr (Cursor::bytes > 2) {
    if (Cursor::bytes == 16 || source.per_copy == 1) return copy_as(Element{});
  }
  copy_as(Chunk{});
}

/// Any k-tile whose copies have at least four bytes.
template <class Team, class Cursor, class Element>
LONGSTRIDE_INLINE void copy_panel_lines(const Team& team, const Cursor& cursor, PanelLines& lines,
                                        Element* panel) {
  constexpr int count = smaller(4, int{Cursor::most_copies});
  const auto& source = cursor.source;
  cursor.template in_groups<count>(lines, panel, [&](Element* to, const auto& from) {
    const auto copy_as = [&]<class Word>(Word) {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; ++i) {
        if (i >= lines.copies) continue;
        team.copy_async(reinterpret_cast<Word*>(to + i * source.place_stride),
                        reinterpret_cast<const Word*>(from[i]), i < lines.present);
      }
    };
    if (source.copy_bytes == 16) {
      copy_as(std::conditional_t<Cursor::bytes == 16, Element, Chunk>());
    } else if (Cursor::bytes < 8 || source.copy_bytes == 4) {
      copy_as(std::uint32_t{});
    } else {
      copy_as(std::conditional_t<(Cursor::bytes > 8), Kokkos::complex<float>, Element>());
    }
  });
}

/// What the streaming loop knows of the copies of both operands. If they are all of one kind, the
/// tile is full too.
enum class CopyKind : std::uint8_t { either, chunks, elements };

/// The whole k-tiles of a plain operand, in shares that fit between MMA instructions.
template <class Cursor, CopyKind Kind>
struct StridedCopies {
  Cursor& cursor;
  int turn;  ///< The share that makes all copies, if their kind takes a branch.

  template <class Team, class Element>
  LONGSTRIDE_INLINE void start_share(const Team& team, Element* panel, int which, int shares,
                                     bool) const {
    if constexpr (Kind == CopyKind::either && Cursor::bytes > 2 && Cursor::bytes < 16) {
      if (which != turn % shares) return;
      copy_whole_panel(team, cursor, panel);
    } else {
      constexpr bool in_chunks = Kind == CopyKind::chunks || Cursor::bytes == 2;
      constexpr bool takes_all = Kind != CopyKind::either && Cursor::has_chunk_for_each_thread;
      constexpr int count = in_chunks ? Cursor::most_chunks : Cursor::most_copies;
      using Word = std::conditional_t<in_chunks, Chunk, Element>;
      const auto& source = cursor.source;
      LONGSTRIDE_UNROLL
      for (int i = count * which / shares; i < count * (which + 1) / shares; ++i) {
        team.copy_async(reinterpret_cast<Word*>(panel + (cursor.place + i * source.place_stride)),
                        reinterpret_cast<const Word*>(cursor.next + i * source.line_stride), true,
                        takes_all || i < cursor.whole_copies);
      }
      if (which < shares - 1) return;
    }
    cursor.advance();
  }
};

}  // namespace longstride::detail::gemm
