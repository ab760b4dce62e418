#pragma once

#include <longstride/loops.hpp>
#include <longstride/sparse/csr.hpp>

namespace longstride::detail {

template <class Body>
struct RowPieces {
  IndexArray offsets;
  Index row_count;
  Index entry_count;
  Index entries_per_thread;
  Body body;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    Span mine = tile(entry_count, entries_per_thread, thread);
    Index row = row_of(mine.begin, 0);
    while (true) {
      const Index end = smaller(offsets[row + 1], mine.end);
      body(row, Span{mine.begin, end});
      if (end == mine.end) return;
      mine.begin = end;
      row = offsets[row + 2] > end ? row + 1 : row_of(end, row);
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index row_of(Index entry, Index least) const {
    for (Index beyond = row_count; beyond - least > 1;) {
      const Index middle = least + (beyond - least) / 2;
      (offsets[middle] <= entry ? least : beyond) = middle;
    }
    return least;
  }
};

/// Calls body(row, entries) on pieces of rows that together cover a checked matrix. Threads get
/// equal numbers of entries, so a very long row holds nobody up.
template <class Exec, class Body>
void for_each_row_piece(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
                        const Body& body) {
  const Index per_thread = runs_on_host<Exec> ? 1024 : 8;
  for_each_index(label, exec, ceil_div(entry_count, per_thread),
                 RowPieces<Body>{matrix.offsets, matrix.row_count, entry_count, per_thread, body});
}

}  // namespace longstride::detail
