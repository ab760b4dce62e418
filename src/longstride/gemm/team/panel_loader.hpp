#pragma once

#include <longstride/gemm/team/async_copies.hpp>
#include <longstride/gemm/team/held_panel.hpp>
#include <longstride/gemm/team/widening.hpp>

namespace longstride::detail::gemm {

/// Chooses how a thread fills a panel of any operand. A k-tile takes load(), store_held() after the
/// multiply that hides it, and widen() once its copies have arrived.
template <class Team, class Cursor>
struct PanelLoader {
  using Element = typename Cursor::Element;
  struct NothingHeld {};

  Cursor cursor;
  std::conditional_t<Team::copies_async, NothingHeld, HeldPanel<Cursor>> held{};

  /// The next k-tile has `k_count` steps from `first_k` on.
  LONGSTRIDE_INLINE void load([[maybe_unused]] const Team& team, Index first_k, int k_count,
                              Element* panel) {
    const auto& source = cursor.source;
    if (source.is_plain && k_count == Cursor::tile_k) {
      if constexpr (Team::copies_async) {
        copy_whole_panel(team, cursor, panel);
      } else {
        held.load_whole(cursor);
      }
      return cursor.advance();
    }
    PanelLines lines = cursor.lines_of(first_k, k_count);
    cursor.advance();
    if constexpr (Team::copies_async) {
      if (source.copy_bytes > 2) return copy_panel_lines(team, cursor, lines, panel);
    } else {
      if (!source.is_narrow) return held.load(cursor, lines);
    }
    if constexpr (Cursor::bytes == 2) {
      load_and_widen<HalfBits, 16>(cursor, lines, panel);
    } else if constexpr (Team::copies_async) {
      load_and_widen<HalfBits, 8>(cursor, lines, panel);
    } else {
      with_narrower_type<Element>(source.type, [&]<class Stored>(Stored) {
        load_and_widen<Stored, 4>(cursor, lines, panel);
      });
    }
  }

  LONGSTRIDE_INLINE void store_held([[maybe_unused]] Element* panel) const {
    if constexpr (!Team::copies_async) {
      if (!cursor.source.is_narrow && cursor.has_line()) held.store(cursor, panel);
    }
  }

  LONGSTRIDE_INLINE void widen([[maybe_unused]] Element* panel) const {
    if constexpr (Team::copies_async && Cursor::bytes > 4) {
      const auto& source = cursor.source;
      if (!source.is_narrow || source.copy_bytes == 2 || !cursor.has_line()) return;
      with_narrower_type<Element>(source.type, [&]<class Stored>(Stored) {
        if constexpr (sizeof(Stored) > 2) widen_in_place<Stored>(cursor, panel);
      });
    }
  }
};

}  // namespace longstride::detail::gemm
