#pragma once

// A copy of small elements as transposes of sheets. Each side of a sheet takes as many loops as
// follow one another in memory: its rows are runs of the input, and its columns runs of the output.

#include <longstride/elementwise/traversal.hpp>

namespace longstride::detail::copy {

struct Sheets {
  /// If both sides have the same fastest loop, the sheets have a single column.
  Sheets(const Traversal& traversal, Index element_bytes);

  Traversal across;
  Traversal down;
  Traversal others;
  const std::byte* input_end;
};

/// What a kernel tells the plan about itself.
struct SheetFormat {
  int element_bytes;
  int span;        ///< A tile holds a multiple of so many columns.
  int line_bytes;  ///< Of the rows of a tile, unless the sheet is narrower.
  int room_bytes;
};

/// How a sheet is cut. The edge between two tiles moves up in each column to the start of a sector
/// of the output, so a tile also reads a margin of rows from the one above it.
struct SheetTile {
  SheetTile(const Sheets& sheets, const SheetFormat& format);

  int columns;
  int rows;
  int margin;
  int held_rows;
  int pitch;  ///< Of the columns in scratch memory, in words.
  int band;   ///< So many neighbours across run together, since they share sectors of the input.
};

/// Whether their rows and columns are long enough, and they are large enough, to beat boxes.
bool is_worth_sheets(const Sheets& sheets, Index element_bytes, Index processors);

}  // namespace longstride::detail::copy
