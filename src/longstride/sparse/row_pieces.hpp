#pragma once

#include <longstride/loops.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/sparse/csr.hpp>

namespace longstride::detail {

template <class Body>
struct RowPieces {
  IndexArray offsets;
  Index row_count;
  Index entry_count;
  Index entries_per_thread;
  Body body;

  template <class... Sum>
  KOKKOS_FUNCTION void operator()(Index thread, Sum&... sum) const {
    Span mine = tile(entry_count, entries_per_thread, thread);
    Index row = row_of_entry(offsets, {0, row_count}, mine.begin);
    while (true) {
      const Index end = smaller(offsets[row + 1], mine.end);
      body(row, Span{mine.begin, end}, sum...);
      if (end == mine.end) return;
      mine.begin = end;
      row = offsets[row + 2] > end ? row + 1 : row_of_entry(offsets, {row, row_count}, end);
    }
  }
};

template <class Exec>
inline constexpr Index entries_per_piece = runs_on_host<Exec> ? 1024 : 8;

/// Calls body(row, entries) on pieces of rows that together cover a checked matrix. Threads get
/// equal numbers of entries, so a very long row holds nobody up.
template <class Exec, class Body>
void for_each_row_piece(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
                        const Body& body) {
  const Index per_thread = entries_per_piece<Exec>;
  for_each_index(label, exec, ceil_div(entry_count, per_thread),
                 RowPieces<Body>{matrix.offsets, matrix.row_count, entry_count, per_thread, body});
}

/// The same with body(row, entries, sum). Waits for the total.
template <class Sum, class Exec, class Body>
Sum sum_row_pieces(const char* label, const Exec& exec, const Csr& matrix, Index entry_count,
                   const Body& body) {
  const Index per_thread = entries_per_piece<Exec>;
  Sum total{};
  reduce_indices(label, exec, ceil_div(entry_count, per_thread),
                 RowPieces<Body>{matrix.offsets, matrix.row_count, entry_count, per_thread, body},
                 total);
  return total;
}

}  // namespace longstride::detail
