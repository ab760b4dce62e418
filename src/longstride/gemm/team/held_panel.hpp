#pragma once

#include <longstride/gemm/team/panel_cursor.hpp>

namespace longstride::detail::gemm {

/// Stands in for asynchronous copies: a thread's part of a panel waits in its registers while the
/// k-tile before is multiplied.
template <class Cursor>
class HeldPanel {
  using Element = typename Cursor::Element;
  static constexpr int copies = Cursor::most_copies;

 public:
  LONGSTRIDE_INLINE void load_whole(const Cursor& cursor) {
    const std::byte* from = cursor.next;
    LONGSTRIDE_UNROLL
    for (int i = 0; i < copies; ++i, from += cursor.source.line_stride) {
      if (i < cursor.whole_copies) held_[i] = *reinterpret_cast<const Element*>(from);
    }
  }

  LONGSTRIDE_INLINE void load(const Cursor& cursor, PanelLines& lines) {
    constexpr int count = smaller(4, int{copies});
    LONGSTRIDE_UNROLL
    for (int first = 0; first < copies; first += count) {
      const std::byte* from[count];
      cursor.take_addresses(lines, from);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; ++i) {
        held_[first + i] =
            first + i < lines.present ? *reinterpret_cast<const Element*>(from[i]) : Element{};
      }
    }
  }

  LONGSTRIDE_INLINE void store(const Cursor& cursor, Element* panel) const {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < copies; ++i)
      panel[cursor.place + i * cursor.source.place_stride] = held_[i];
  }

 private:
  Element held_[copies]{};
};

}  // namespace longstride::detail::gemm
