#pragma once

// Rows too long for a group of lanes: a team for each, one window of columns at a time.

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
    Span window{columns.begin, columns.begin + width};
    const Key count = is_bitmap ? WindowBitmap<Row>{row, window}.fill() : Table{row}.fill(window);
    const Index next = row.scratch.next_column;
    if (!is_bitmap && count > Table::most_columns) {
      width = Table{row}.median_column(window) - window.begin;
    } else {
      if (!is_bitmap && row.knows_columns()) window.end = next;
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
  Index first;       ///< In the list of binned rows.
  Index team_share;  ///< The most work that a team should take.

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index number = in.arrays.binned[first + team.rank()];
    const Index work = in.arrays.work[number];
    Row row{team, *team.template scratch<typename Row::Scratch>(), in, nullptr, number, {}};
    const auto gives_up = [&](int passes) {
      return passes == tuning::most_window_passes || passes * work > 4 * team_share;
    };
    if (work <= team_share && for_each_window(row, gives_up, [](const FilledWindow&) {})) {
      if (team.thread() == 0) in.arrays.wide_offsets()[number] = row.left.begin;
      return;
    }
    team.barrier();  // Everyone has read the row's work.
    if (team.thread() == 0) in.arrays.work[number] = RowArrays::spilled;
  }
};

template <class Team, class Scalar>
struct MultiplyWindowRows {
  using Row = WindowedRow<Team, false>;
  static constexpr int threads = window_threads;
  static constexpr int teams_per_processor = 2;
  static constexpr int scratch_bytes = sizeof(typename Row::Scratch);

  Inputs in;
  Entries c;
  Index first;  ///< In the list of binned rows.

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index number = in.arrays.binned[first + team.rank()];
    const Index* offsets = in.arrays.wide_offsets();
    Row row{team,   *team.template scratch<typename Row::Scratch>(), in, &c,
            number, {offsets[number], offsets[number + 1]}};
    const bool adds = in.arrays.work[number] != row.left.size();
    for_each_window(
        row, [](int) { return false; },
        [&](const FilledWindow& window) { write(row, window, adds); });
  }

  /// Without `adds`, no two products share a column.
  LONGSTRIDE_INLINE void write(const Row& row, const FilledWindow& window, bool adds) const {
    if (window.count == 0) return;
    const Team& team = row.team;
    Scalar* values = static_cast<Scalar*>(c.values) + row.left.begin;
    for (int i = team.thread(); i < window.count && adds; i += threads) values[i] = Scalar{};
    team.barrier();

    const WindowBitmap<Row> bitmap{row, window.columns};
    const WindowTable<Row> table{row};
    if (!in.knows_columns && window.is_bitmap) bitmap.write_columns();
    if (!in.knows_columns && !window.is_bitmap) table.write_columns(window.count);

    const auto begin = static_cast<Key>(window.columns.begin);
    const auto size = static_cast<Key>(window.columns.size());
    in.for_each_product<Scalar, 4>(
        team, in.work_of(row.number), window_threads_shift, [&](Key column, Scalar term) {
          if (column - begin >= size) return;
          Scalar* sum = values + (window.is_bitmap ? static_cast<int>(bitmap.rank(column - begin))
                                                   : table.rank(column, window.count));
          if (adds) {
            add_atomically<true>(team, sum, term);
          } else {
            *sum = Scalar{} + term;
          }
        });
  }
};

}  // namespace longstride::detail::spgemm
