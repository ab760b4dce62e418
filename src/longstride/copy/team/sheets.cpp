#include <longstride/copy/team/sheets.hpp>

#include <cstdint>

#include <longstride/base/bits.hpp>
#include <longstride/copy/tuning.hpp>

namespace longstride::detail::copy {
namespace {

/// Moves the loop that continues a run from `rest` to it, if there is one.
bool lengthen(Traversal& run, Traversal& rest, Index Loop::* stride, Index element_bytes) {
  for (int d = 0; d < rest.rank; ++d) {
    if (rest.loops[d].*stride != run.size() * element_bytes) continue;
    run.loops[run.rank++] = rest.take(d);
    return true;
  }
  return false;
}

Traversal without_loops(Traversal traversal) {
  traversal.rank = 0;
  traversal.loops = {};
  return traversal;
}

/// The most rows by which a column starts after the start of a sector, as whole words.
int margin_of(const Sheets& sheets, Index element_bytes) {
  Index starts = tuning::sector_bytes | reinterpret_cast<std::intptr_t>(sheets.others.output);
  for (const Traversal* loops : {&sheets.across, &sheets.others}) {
    for (const Loop& loop : loops->loops) starts |= loop.output_stride;
  }
  const Index bytes = tuning::sector_bytes - (starts & -starts);
  return static_cast<int>(round_up(bytes, tuning::bank_bytes) / element_bytes);
}

/// The length of equal parts that are at most `most`, which is a multiple of `unit`.
Index even_part(Index whole, Index most, Index unit) {
  return round_up(ceil_div(whole, ceil_div(whole, most)), unit);
}

}  // namespace

Sheets::Sheets(const Traversal& traversal, Index element_bytes)
    : across(without_loops(traversal)),
      down(across),
      others(traversal),
      input_end(traversal.input + element_bytes) {
  for (const Loop& loop : traversal.loops) input_end += (loop.extent - 1) * loop.input_stride;
  const auto widen = [&] { return lengthen(across, others, &Loop::input_stride, element_bytes); };
  const auto deepen = [&] { return lengthen(down, others, &Loop::output_stride, element_bytes); };
  // A loop that continues both sides goes to the shorter.
  while (across.size() < down.size() ? widen() || deepen() : deepen() || widen()) {
  }
}

SheetTile::SheetTile(const Sheets& sheets, const SheetFormat& format)
    : margin(margin_of(sheets, format.element_bytes)) {
  const Index width = sheets.across.size();
  const Index height = sheets.down.size();
  const Index pack = tuning::bank_bytes / format.element_bytes;
  const Index granule = tuning::sector_bytes / format.element_bytes;
  // Each row and column has an offset, and a column may have a word of padding. The votes come
  // first, and reads go a little past the end.
  const Index room = format.room_bytes - 2 * bytes_of<Chunk>;
  constexpr Index column_extra = bytes_of<Index> + tuning::bank_bytes;

  Index across = even_part(width, format.line_bytes / format.element_bytes, format.span);
  const Index most_rows =
      (room - across * column_extra) / (across * format.element_bytes + bytes_of<Index>);
  const Index down = even_part(height + margin, (most_rows - margin) / granule * granule, granule);
  const Index held = round_up(smaller(down + margin, height), pack);
  if (down >= height + margin) {
    const Index most =
        (room - held * bytes_of<Index>) / (held * format.element_bytes + column_extra);
    across = even_part(width, most / format.span * format.span, format.span);
  }
  columns = static_cast<int>(across);
  rows = static_cast<int>(down);
  held_rows = static_cast<int>(held);
  pitch = static_cast<int>(held / pack | 1);
  band = static_cast<int>(even_part(ceil_div(width, across), tuning::sheet_band, 1));
}

bool is_worth_sheets(const Sheets& sheets, Index element_bytes, Index processors) {
  const Index width = sheets.across.size();
  const Index height = sheets.down.size();
  const Index sheet_bytes = width * height * element_bytes;
  return width >= tuning::least_sheet_columns * element_bytes &&
         height >= tuning::least_sheet_rows && sheet_bytes >= tuning::least_sheet_bytes &&
         sheet_bytes * sheets.others.size() >= tuning::least_sheet_bytes * processors;
}

}  // namespace longstride::detail::copy
