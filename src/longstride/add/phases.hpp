#pragma once

#include <longstride/add/host/merge.hpp>
#include <longstride/add/team/merge.hpp>
#include <longstride/add/visitors.hpp>
#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/errors.hpp>
#include <longstride/loops.hpp>
#include <longstride/primitives/merge_path.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/sparse/inspect.hpp>

namespace longstride::detail::add {

struct FindMergePoints {
  Csr m;
  Csr n;
  Index item_count;
  Index tile_items;
  MergeTiles tiles;

  KOKKOS_FUNCTION void operator()(Index tile) const {
    const Index item = tile == tiles.count ? item_count : tile * tile_items;
    const Index row =
        row_of_item([&](Index r) { return m.offsets[r] + n.offsets[r]; }, m.row_count, item);
    const Index next = smaller(row + 1, m.row_count);
    const Span in_m{m.offsets[row], m.offsets[next]};
    const Span in_n{n.offsets[row], n.offsets[next]};
    const auto [i, j] = merge_path(m.columns, in_m, n.columns, in_n, item - row);
    const bool parts_pair = i > in_m.begin && j < in_n.end && m.columns[i - 1] == n.columns[j];
    tiles.points[tile] = {row, i, j + (parts_pair ? 1 : 0)};
    // A count's last size, and the word in which a comparison reports a difference.
    if (tile == tiles.count) tiles.first_entries[tile] = tiles.first_entries[tile + 1] = 0;
  }
};

/// Looks up where each tile begins in an earlier sum, which saves counting. That sum is unchecked,
/// so the places are only known to lie within it until the tiles have been compared.
struct FindTilesInSum {
  Csr m;
  Csr n;
  Csr sum;
  MergeTiles tiles;

  KOKKOS_FUNCTION void operator()(Index tile) const {
    const auto [row, in_m, in_n] = tiles.points[tile];
    const Index next = smaller(row + 1, m.row_count);
    const Index column = smaller(in_m < m.offsets[next] ? m.columns[in_m] : m.column_count,
                                 in_n < n.offsets[next] ? n.columns[in_n] : m.column_count);
    tiles.first_entries[tile] = first_where_not(offset_of(row), offset_of(next), [&](Index place) {
      return sum.columns.unchecked(place) < column;
    });
  }

  [[nodiscard]] LONGSTRIDE_INLINE Index offset_of(Index row) const {
    return smaller(larger<Index>(sum.offsets.unchecked(row), 0), sum.capacity);
  }
};

template <class Form, class Exec, class Visitor>
void merge_tiles(const char* label, const Exec& exec, const SumAnalysis& plan,
                 const Visitor& visitor) {
  if constexpr (TeamForm<Form>) {
    merge_on_teams<Form>(label, exec, plan, visitor);
  } else {
    merge_on_host(label, KokkosHostExecutor<Exec>(exec), plan, visitor);
  }
}

/// Makes the rows of `matrix` strictly ascending, by a copy if need be. Returns its entries then.
template <class Exec>
Index sort_term(Lifetime lifetime, const Exec& exec, Term& term, Csr& matrix, Lease& values) {
  if (term.given.is_ascending || term.given.entry_count == 0) return term.given.entry_count;
  term.merged = merge_duplicates(lifetime, exec, matrix, term.given, has_duplicates);
  if (lifetime == Lifetime::call) {
    values = term.merged.apply(exec, library_pool(), matrix);
  } else {
    matrix = term.merged.in_place_of(matrix);
  }
  return term.merged.rows.entry_count;
}

/// Checks the terms, and cuts them into tiles that have no places in the sum yet. For a plan it
/// reads no values.
template <class Form, class Exec>
SumAnalysis cut_addends(const Exec& exec, const Addends& addends,
                        Lifetime lifetime = Lifetime::call) {
  constexpr const char* label = "longstride::add::tiles";
  const char* function = lifetime == Lifetime::call ? "add" : "AddPlan";
  const Csr& m = addends.m;
  const Csr& n = addends.n;
  if (m.row_count != n.row_count || m.column_count != n.column_count) {
    throw ShapeError(message(function, "M is ", m.row_count, " x ", m.column_count, " but N is ",
                             n.row_count, " x ", n.column_count));
  }
  SumAnalysis plan;
  std::tie(plan.m.given, plan.n.given) = inspect_pair(function, exec, "M", m, "N", n);
  plan.rebased = addends;
  plan.copies[0] = rebase(exec, plan.rebased.m, plan.m.given);
  plan.copies[1] = rebase(exec, plan.rebased.n, plan.n.given);
  plan.sorted = plan.rebased;
  if (m.row_count == 0) return plan;
  Index items = m.row_count + sort_term(lifetime, exec, plan.m, plan.sorted.m, plan.copies[2]);
  items += sort_term(lifetime, exec, plan.n, plan.sorted.n, plan.copies[3]);

  const Index size = TeamForm<Form> ? tuning::team_tile_items : tuning::host_tile_items;
  MergeTiles& tiles = plan.tiles;
  tiles.count = ceil_div(items, size);
  plan.tile_storage = temporary(
      label, exec, (tiles.count + 1) * bytes_of<MergePoint> + (tiles.count + 2) * bytes_of<Index>);
  tiles.points = plan.tile_storage.data<MergePoint>();
  tiles.first_entries = reinterpret_cast<Index*>(tiles.points + tiles.count + 1);
  for_each_index(label, exec, tiles.count + 1,
                 FindMergePoints{plan.sorted.m, plan.sorted.n, items, size, tiles});
  return plan;
}

template <class Form, class Exec>
void count_tiles(const Exec& exec, SumAnalysis& plan) {
  constexpr const char* label = "longstride::add::count";
  const MergeTiles& tiles = plan.tiles;
  if (tiles.count == 0) return;
  merge_tiles<Form>(label, exec, plan, SumCounter{tiles.first_entries});
  plan.entry_count = counts_to_offsets(label, exec, tiles.first_entries, tiles.count + 1);
}

template <class Form, class Exec>
SumAnalysis count_sum(const Exec& exec, const Addends& addends) {
  SumAnalysis plan = cut_addends<Form>(exec, addends);
  count_tiles<Form>(exec, plan);
  return plan;
}

template <class Form, class Exec>
void write_entries(const Exec& exec, const SumAnalysis& plan, const Csr& sum, bool with_pattern) {
  with_scalar(sum.type, [&]<class Scalar>(Scalar) {
    merge_tiles<Form>("longstride::add::write", exec, plan,
                      SumWriter<Scalar>(plan.sorted, sum, with_pattern));
  });
}

template <class Form, class Exec>
void fill_sum(const Exec& exec, const SumAnalysis& plan, const Csr& sum) {
  set_bytes(exec, sum.offsets.data, sum.offsets.width(), 0);
  write_entries<Form>(exec, plan, sum, true);
}

/// A sum may replace the values of a term that has its pattern, since each stays in its place.
inline void require_separate_terms(const char* function, const Csr& sum, Index entry_count,
                                   const Addends& rebased, const Term& m, const Term& n) {
  require_separate_entries(function, sum, entry_count, rebased.m, m.given.entry_count,
                           m.given.is_ascending);
  require_separate_entries(function, sum, entry_count, rebased.n, n.given.entry_count,
                           n.given.is_ascending);
}

/// Gives the tiles their places in `sum`, and returns whether that has the pattern of the sum.
template <class Form, class Exec>
bool place_tiles_in(const Exec& exec, SumAnalysis& plan, const Csr& sum) {
  constexpr const char* label = "longstride::add::compare";
  if (sum.row_count == 0) return true;
  if (sum.offset_count <= sum.row_count) return false;
  const MergeTiles& tiles = plan.tiles;
  for_each_index(label, exec, tiles.count + 1,
                 FindTilesInSum{plan.sorted.m, plan.sorted.n, sum, tiles});
  Index* last_words = tiles.first_entries + tiles.count;
  merge_tiles<Form>(label, exec, plan, SumComparer{sum, tiles.first_entries, last_words + 1});
  Index found[2] = {};
  download(exec, found, last_words, 2);
  plan.entry_count = found[0];
  return found[1] == 0;
}

template <class Form, class Exec>
void refill_sum(const Exec& exec, const Addends& addends, const Csr& given) {
  Csr sum = given;
  const Csr& m = addends.m;
  if (sum.row_count != m.row_count || sum.column_count != m.column_count) {
    throw ShapeError(message("add", "M is ", m.row_count, " x ", m.column_count, " but the sum is ",
                             sum.row_count, " x ", sum.column_count));
  }
  SumAnalysis plan = cut_addends<Form>(exec, addends);
  if (is_same_matrix(given, addends.m)) sum = plan.rebased.m;
  if (is_same_matrix(given, addends.n)) sum = plan.rebased.n;
  if (!place_tiles_in<Form>(exec, plan, sum)) {
    throw StructureError(message("add", "the sum does not have the sorted union of the patterns, ",
                                 "with its ", count_sum<Form>(exec, addends).entry_count,
                                 " entries"));
  }
  require_separate_terms("add", sum, plan.entry_count, plan.rebased, plan.m, plan.n);
  write_entries<Form>(exec, plan, sum, false);
}

}  // namespace longstride::detail::add
