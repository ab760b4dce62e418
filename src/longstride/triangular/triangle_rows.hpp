#pragma once

#include <longstride/core/index_array.hpp>
#include <longstride/primitives/search.hpp>

namespace longstride::detail::triangular {

/// One triangle of a matrix with ascending rows, as a forward substitution. An upper one is read
/// from its last row to its first, and each row from its end. So a row's terms need ascending
/// steps, and its diagonal entry follows them.
struct TriangleRows {
  IndexArray offsets;
  /// May be null if the rows hold only their terms, and with `stored_diagonal` that entry too.
  IndexArray columns;
  Index size;
  bool is_upper;
  bool stored_diagonal;

  /// When a serial solve reaches a row. It is its own inverse.
  [[nodiscard]] LONGSTRIDE_INLINE Index step(Index row) const {
    return is_upper ? size - 1 - row : row;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index first_entry(Index row) const {
    return is_upper ? offsets[row + 1] - 1 : offsets[row];
  }

  /// The entry of a term, in the row that has the given first_entry().
  [[nodiscard]] LONGSTRIDE_INLINE Index entry(Index first, Index term) const {
    return is_upper ? first - term : first + term;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index needed_step(Index first, Index term) const {
    return step(columns[entry(first, term)]);
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index term_count(Index row) const {
    const Span all{offsets[row], offsets[row + 1]};
    if (columns.data == nullptr) return all.size() - (stored_diagonal ? 1 : 0);
    if (all.size() == 0) return 0;
    if (columns[is_upper ? all.begin : all.end - 1] == row) return all.size() - 1;
    return is_upper ? all.end - first_at_least(columns, all, row + 1)
                    : first_at_least(columns, all, row) - all.begin;
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool has_diagonal(Index row, Index terms) const {
    return terms < offsets[row + 1] - offsets[row] &&
           (columns.data == nullptr || columns[entry(first_entry(row), terms)] == row);
  }

  /// Of the rows at these steps, and of both triangles.
  [[nodiscard]] LONGSTRIDE_INLINE Span stored_entries(Span steps) const {
    return is_upper ? Span{offsets[size - steps.end], offsets[size - steps.begin]}
                    : Span{offsets[steps.begin], offsets[steps.end]};
  }
};

/// Calls body(rows, more...) with copies whose widths and direction the compiler knows, unless any
/// is wide. That halves the instructions of a host's loop.
template <class Body, class... More>
[[gnu::flatten]] void with_known_kind(const Body& body, TriangleRows rows, More... more) {
  if (rows.offsets.wide || rows.columns.wide || (more.wide || ...)) return body(rows, more...);
  rows.offsets.wide = rows.columns.wide = false;
  ((more.wide = false), ...);
  if (rows.is_upper)
    return body(TriangleRows{rows.offsets, rows.columns, rows.size, true, rows.stored_diagonal},
                more...);
  body(TriangleRows{rows.offsets, rows.columns, rows.size, false, rows.stored_diagonal}, more...);
}

/// Writes the level of each step, and calls found(step, level, terms). All is in host memory.
template <class Found>
void follow_levels(const TriangleRows rows, const IndexArray levels, const Found& found) {
  for (Index step = 0; step < rows.size; ++step) {
    const Index row = rows.step(step);
    const Index first = rows.first_entry(row);
    const Index terms = rows.term_count(row);
    Index level = 0;
    for (Index term = 0; term < terms; ++term) {
      level = larger(level, levels[rows.needed_step(first, term)] + 1);
    }
    levels.set(step, level);
    found(step, level, terms);
  }
}

}  // namespace longstride::detail::triangular
