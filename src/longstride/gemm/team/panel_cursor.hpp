#pragma once

#include <longstride/gemm/team/panel_source.hpp>

namespace longstride::detail::gemm {

/// What is left of a thread's copies into one panel.
struct PanelLines {
  const std::byte* start;
  Index index;  ///< Of the next line, if the operand is selected.
  int copies;
  int present;  ///< The rest are zeros.
};

/// Where one thread stands in an operand and in its panels. Steps of k past the end are zero up to
/// a multiple of Step; rows past the end are left as they are, since they reach no element of C.
template <class Team, class PanelType, int Threads, int Step>
struct PanelCursor {
  using Source = PanelSource<Team, PanelType, Threads>;
  using Element = typename PanelType::Element;
  static constexpr int bytes = PanelType::bytes;
  static constexpr int tile_k = PanelType::tile_k;
  static constexpr int elements = PanelType::width * tile_k;
  static constexpr int most_copies = larger(1, elements / Threads);
  static constexpr int most_chunks = larger(1, most_copies* bytes / 16);
  static constexpr bool has_chunk_for_each_thread = elements * bytes >= 16 * Threads;

  const Source& source;
  Index first_row;
  int rows;
  int position;  ///< Along a line.
  int line;
  int place;              ///< Of its first element in a panel.
  const std::byte* next;  ///< That element in the next k-tile, unless the operand is selected.
  int whole_copies;       ///< That it makes for a whole k-tile.

  LONGSTRIDE_INLINE PanelCursor(const Source& from, int thread, Index matrix, Index tile_row,
                                int tile_rows, Index first_k)
      : source(from),
        first_row(tile_row),
        rows(tile_rows),
        position((thread & ((1 << source.line_shift) - 1)) * source.per_copy),
        line(thread >> source.line_shift),
        place(arch::kept_in_registers(source.along_k
                                          ? PanelType::place(source.k_major, line, position)
                                          : PanelType::place(false, position, line))),
        next(source.data + matrix * source.matrix_stride) {
    if (!source.is_selected) {
      next += source.along_k ? (first_k + position) * source.along.stride +
                                   (first_row + line) * source.across.stride
                             : source.along.clamped_offset(first_row + position) +
                                   (first_k + line) * source.across.stride;
    }
    whole_copies = arch::kept_in_registers(source.along_k    ? copies_below(rows)
                                           : position < rows ? copies_below(tile_k)
                                                             : 0);
  }

  LONGSTRIDE_INLINE void advance() { next += source.k_tile_stride; }

  [[nodiscard]] LONGSTRIDE_INLINE bool has_line() const {
    return elements >= Threads || line < (source.along_k ? PanelType::width : tile_k);
  }

  [[nodiscard]] LONGSTRIDE_INLINE int copies_below(int end) const {
    return ((end - line - 1) >> source.lines_shift) + 1;
  }

  /// For the next k-tile, which has `k_count` steps from `first_k` on.
  [[nodiscard]] LONGSTRIDE_INLINE PanelLines lines_of(Index first_k, int k_count) const {
    const int padded = (k_count + Step - 1) & -Step;
    PanelLines lines{next, 0, 0, 0};
    if (source.along_k) {
      lines.copies = position < padded ? copies_below(rows) : 0;
      lines.present = position < k_count ? lines.copies : 0;
    } else if (position < rows) {
      lines.copies = copies_below(padded);
      lines.present = copies_below(k_count);
    }
    if (source.is_selected) {
      const bool along_k = source.along_k;
      lines.start += source.along.clamped_offset((along_k ? first_k : first_row) + position);
      lines.index = (along_k ? first_row : first_k) + line;
    }
    return lines;
  }

  template <int Count>
  LONGSTRIDE_INLINE void take_addresses(PanelLines& lines, const std::byte* (&from)[Count]) const {
    if (source.is_selected) {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i, lines.index += Index{1} << source.lines_shift) {
        from[i] = lines.start + source.across.clamped_offset(lines.index);
      }
    } else {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Count; ++i, lines.start += source.line_stride) from[i] = lines.start;
    }
  }

  /// Calls body(to, from) for Count copies at a time, while `lines` counts down.
  template <int Count, class Body>
  LONGSTRIDE_INLINE void in_groups(PanelLines& lines, Element* panel, const Body& body) const {
    Element* to = panel + place;
    LONGSTRIDE_NO_UNROLL
    for (; lines.copies > 0; lines.copies -= Count, lines.present -= Count) {
      const std::byte* from[Count];
      take_addresses(lines, from);
      body(to, from);
      to += Count * source.place_stride;
    }
  }
};

}  // namespace longstride::detail::gemm
