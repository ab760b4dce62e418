#pragma once

// The columns of rows too long for a group of lanes: a team for each, one window at a time.

#include <longstride/spgemm/team/window_bitmap.hpp>
#include <longstride/spgemm/team/window_table.hpp>

namespace longstride::detail::spgemm {

/// A window whose columns are in scratch memory.
struct FilledWindow {
  Span columns;
  int count;
  bool is_bitmap;
};

/// Calls use(window) for windows that cover the row. Columns that lie close together go into a
/// bitmap, and others into a table, with as wide a window as that holds. Returns false as soon as
/// gives_up(passes).
template <class Row, class GivesUp, class Use>
LONGSTRIDE_INLINE bool for_each_window(Row& row, const GivesUp& gives_up, const Use& use) {
  using Table = WindowTable<Row>;
  Span columns = row.extent();
  Index width =
      ceil_div(columns.size(), larger<Index>(ceil_div(row.left.size(), Table::usual_columns), 1));
  if (row.left.size() <= Table::most_columns) width = columns.size();
  for (int passes = 0; columns.size() > 0; ++passes) {
    if (gives_up(passes)) return false;
    width = smaller(width, columns.size());
    const bool is_bitmap = width <= 2 * Row::bitmap_columns;
    if (is_bitmap) width = smaller(columns.size(), Index{Row::bitmap_columns});
    const Span window{columns.begin, columns.begin + width};
    const Key count = is_bitmap ? WindowBitmap<Row>{row, window}.fill() : Table{row}.fill(window);
    const Index next = row.scratch.next_column;
    if (!is_bitmap && count > Table::most_columns) {
      width = Table{row}.median_column(window) - window.begin;
    } else {
      use(FilledWindow{window, static_cast<int>(count), is_bitmap});
      row.left.begin += count;
      columns.begin = next;
      width = width * Table::usual_columns / larger<Index>(count, 1);
    }
    row.team.barrier();
  }
  return true;
}

/// Sets the length of each row, or marks it as spilled if it is too much for a team.
template <class Team>
struct CountWindowRows {
  using Row = WindowedRow<Team, true>;
  static constexpr int threads = window_threads;
  static constexpr int teams_per_processor = 3;
  static constexpr int scratch_bytes = sizeof(typename Row::Scratch);

  Inputs in;
  Index first;  ///< In the list of binned rows.
  TeamShare share;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index number = in.arrays.binned[first + team.rank()];
    const RowWork mine = in.work_of(number);
    Row row{team, *team.template scratch<typename Row::Scratch>(), in, nullptr, number, {}};
    const auto gives_up = [&](int passes) {
      return passes == tuning::most_window_passes || passes * Index{mine.work} > 4 * share.work;
    };
    if (share.allows(mine) && for_each_window(row, gives_up, [](const FilledWindow&) {}) &&
        suits_tiles(mine, row.left.begin)) {
      if (team.thread() == 0) in.arrays.wide_offsets()[number] = row.left.begin;
      return;
    }
    team.barrier();  // Everyone has read the row's work.
    if (team.thread() == 0) in.arrays.work[number] = RowArrays::spilled;
  }

  /// Each tile searches all rows of B that the row meets, or reads them if they are not sorted.
  [[nodiscard]] LONGSTRIDE_INLINE bool suits_tiles(const RowWork& row, Index length) const {
    const Index tiles = ceil_div(length, tuning::tile_entries);
    return tiles <= tuning::most_unsorted_tiles ||
           (in.b_ascends &&
            tiles * row.a_entries.size() <= tuning::most_searches_per_product * row.work);
  }
};

template <class Team>
struct WriteWindowColumns {
  using Row = WindowedRow<Team, false>;
  static constexpr int threads = window_threads;
  static constexpr int teams_per_processor = 3;
  static constexpr int scratch_bytes = sizeof(typename Row::Scratch);

  Inputs in;
  Entries c;
  Index first;  ///< In the list of binned rows.
  Index row_count;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index number = in.arrays.binned[first + team.rank()];
    if (in.arrays.repeats(number)) return;
    const Index* offsets = in.arrays.wide_offsets();
    const Span entries{offsets[number], offsets[number + 1]};
    Row row{team, *team.template scratch<typename Row::Scratch>(), in, &c, number, entries};
    for_each_window(
        row, [](int) { return false; },
        [&](const FilledWindow& window) {
          team.barrier();
          if (window.is_bitmap) {
            WindowBitmap<Row>{row, window.columns}.write_columns();
          } else {
            WindowTable<Row>{row}.write_columns(window.count);
          }
        });
    for (Index next = number + 1; next < row_count && in.arrays.repeats(next); ++next) {
      for (Index i = team.thread(); i < entries.size(); i += threads)
        c.set_column(offsets[next] + i, c.columns[entries.begin + i]);
    }
  }
};

}  // namespace longstride::detail::spgemm
