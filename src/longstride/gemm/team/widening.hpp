#pragma once

// Panels of an operand whose type is narrower than theirs.

#include <longstride/gemm/team/panel_cursor.hpp>

namespace longstride::detail::gemm {

/// Loads, widens and stores up to Wanted elements at a time, and waits for each group.
template <class Stored, int Wanted, class Cursor, class Element>
LONGSTRIDE_INLINE void load_and_widen(const Cursor& cursor, PanelLines& lines, Element* panel) {
  constexpr int count = smaller(Wanted, int{Cursor::most_copies});
  cursor.template in_groups<count>(lines, panel, [&](Element* to, const auto& from) {
    Element values[count];
    load_widened<Stored>(
        cursor.source.type, from, [&](int i) { return i < lines.present; }, values);
    LONGSTRIDE_UNROLL
    for (int i = 0; i < count; ++i) {
      if (i < lines.copies) to[i * cursor.source.place_stride] = values[i];
    }
  });
}

/// For narrow elements that asynchronous copies have put at the start of their places.
template <class Stored, class Cursor, class Element>
LONGSTRIDE_INLINE void widen_in_place(const Cursor& cursor, Element* panel) {
  constexpr int count = smaller(8, int{Cursor::most_copies});
  const auto& source = cursor.source;
  Element* to = panel + cursor.place;
  LONGSTRIDE_NO_UNROLL
  for (int first = 0; first < Cursor::most_copies;
       first += count, to += count * source.place_stride) {
    Stored stored[count];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < count; ++i)
      stored[i] = *reinterpret_cast<const Stored*>(to + i * source.place_stride);
    LONGSTRIDE_UNROLL
    for (int i = 0; i < count; ++i) to[i * source.place_stride] = Element(stored[i]);
  }
}

}  // namespace longstride::detail::gemm
