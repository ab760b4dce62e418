#pragma once

// The steps of spilled rows: find their columns with sets in the device's memory, sort them in C
// itself, and add each product to the sum that a search finds.

#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/sparse/team/sort_tiles.hpp>
#include <longstride/spgemm/team/spilled_columns.hpp>
#include <longstride/spgemm/team/spilled_values.hpp>

namespace longstride::detail::spgemm {

inline constexpr const char* spilled_label = "longstride::spgemm::spilled";

/// Gives `row` the smaller of a bitmap and a hash table that is at most half full, from word 0 on.
/// Returns the passes that it takes.
inline Index choose_column_set(SpilledRow& row, Index column_count) {
  const int slots_shift = arch::ceil_log2(2 * row.products);
  const Index bitmap_words = ceil_div(column_count, 64);
  const bool hashes = (Index{1} << slots_shift) < bitmap_words;
  const Index words = hashes ? Index{1} << slots_shift : bitmap_words;
  row.words = {0, smaller(words, tuning::most_table_words)};
  row.slots_shift = hashes ? arch::ceil_log2(row.words.size()) : 0;
  return ceil_div(words, row.words.size());
}

/// Counts the columns of each row, and lists them in C if that is given. The memory that it returns
/// begins with a copy of the rows, which has the counts in `found`.
template <class Team, class Exec>
Lease find_spilled_columns(const Exec& exec, const SharedPool& pool, const SpilledPlan& plan,
                           const Inputs& in, const Entries& c) {
  const Index row_bytes = plan.row_count * bytes_of<SpilledRow>;
  Lease memory = borrow(pool, "longstride::spgemm::tables", exec,
                        row_bytes + plan.table_words * bytes_of<std::uint64_t>);
  copy_contiguous(exec, memory.data(), plan.rows.data(), row_bytes);
  auto* table = reinterpret_cast<std::uint64_t*>(memory.data() + row_bytes);
  for (const SpilledBatch& batch : plan.batches) {
    for (Index pass = 0; pass < batch.passes; ++pass) {
      set_bytes(exec, table, batch.table_words * bytes_of<std::uint64_t>, 0);
      launch_teams<Team>(spilled_label, exec, batch.pieces.size(),
                         FindSpilledColumns{in, c, memory.data<SpilledRow>(),
                                            plan.pieces.data<Piece>() + batch.pieces.begin, table,
                                            pass, batch.passes});
    }
  }
  return memory;
}

/// Sets the batches of `plan`, and each row's place in them. Returns the number of blocks.
inline Index batch_spilled_rows(std::vector<SpilledRow>& rows, Index column_count, Index piece_size,
                                SpilledPlan& plan) {
  Index blocks = 0;
  Index pieces = 0;
  for (SpilledRow& row : rows) {
    const Index passes = choose_column_set(row, column_count);
    if (plan.batches.empty() ||
        plan.batches.back().table_words + row.words.size() > tuning::most_table_words) {
      plan.batches.push_back({{pieces, pieces}, 0, passes});
    }
    SpilledBatch& batch = plan.batches.back();
    row.words = {batch.table_words, batch.table_words + row.words.size()};
    row.first_block = blocks;
    row.next_piece = pieces;
    // Each block may end in a piece that is not full. Unused pieces stay empty.
    const Index own_blocks = ceil_div(row.a_entries.size(), Piece::threads);
    blocks += own_blocks;
    pieces += smaller(own_blocks, row.products) + row.products / piece_size;
    batch.table_words = row.words.end;
    batch.pieces.end = pieces;
  }
  return blocks;
}

/// Gives the counted rows their sums, and `plan` its passes over them.
inline void plan_spilled_sums(std::vector<SpilledRow>& rows, const std::vector<Index>& first_pieces,
                              SpilledPlan& plan) {
  Index count = 0;
  for (SpilledRow& row : rows) {
    const Index first = count;
    const Index length = std::exchange(row.found, 0);
    if (length < row.products) count += length;
    row.sums = {first, count};
  }
  const Index capacity = larger(tuning::sums_of_a_pass, ceil_div(count, tuning::most_sum_passes));
  for (Index pass = 0; pass < larger<Index>(ceil_div(count, capacity), 1); ++pass) {
    const Span sums = tile(count, capacity, pass);
    const auto first_piece_where_not = [&](const auto& is_before) {
      return first_pieces[std::ranges::partition_point(rows, is_before) - rows.begin()];
    };
    plan.passes.push_back(
        {sums,
         {first_piece_where_not([&](const SpilledRow& row) { return row.sums.end < sums.begin; }),
          first_piece_where_not(
              [&](const SpilledRow& row) { return row.sums.begin <= sums.end; })}});
  }
}

/// Sets the lengths of the first `count` binned rows.
template <class Team, class Exec>
SpilledPlan count_spilled_rows(const Exec& exec, const SharedPool& pool, const Inputs& in,
                               Index count) {
  SpilledPlan plan;
  plan.row_count = count;
  plan.rows = borrow(pool, spilled_label, exec, count * bytes_of<SpilledRow>);
  auto* on_device = plan.rows.data<SpilledRow>();
  std::vector<SpilledRow> rows(static_cast<std::size_t>(count));
  for_each_index(spilled_label, exec, count, DescribeSpilledRows{in, on_device});
  download(exec, rows.data(), on_device, count);

  Index products = 0;
  for (const SpilledRow& row : rows) products += row.products;
  const Index piece_size = larger(tuning::least_piece_products, products / tuning::most_pieces);
  const Index blocks = batch_spilled_rows(rows, in.column_count, piece_size, plan);
  upload(exec, on_device, rows.data(), count);
  std::vector<Index> first_pieces(rows.size() + 1, plan.batches.back().pieces.end);
  std::ranges::transform(rows, first_pieces.begin(), &SpilledRow::next_piece);

  const Index piece_bytes = plan.batches.back().pieces.end * bytes_of<Piece>;
  plan.pieces = borrow(pool, "longstride::spgemm::pieces", exec, piece_bytes);
  set_bytes(exec, plan.pieces.data(), piece_bytes, 0);
  launch_teams<Team>(spilled_label, exec, blocks,
                     ListPieces{in, on_device, count, plan.pieces.data<Piece>(), piece_size});
  plan.table_words = std::ranges::max(plan.batches, {}, &SpilledBatch::table_words).table_words;
  const Lease counted = find_spilled_columns<Team>(exec, pool, plan, in, {});
  download(exec, rows.data(), counted.data<SpilledRow>(), count);
  for_each_index(spilled_label, exec, count,
                 TakeSpilledCounts{counted.data<SpilledRow>(), in.arrays.wide_offsets()});

  std::vector<GroupTile> tiles;
  for (const SpilledRow& row : rows) {
    plan.longest = larger(plan.longest, row.found);
    for_each_tile({0, row.found}, GroupTile::size,
                  [&](Span tile) { tiles.push_back({row.row, tile.begin}); });
  }
  plan_spilled_sums(rows, first_pieces, plan);
  upload(exec, on_device, rows.data(), count);
  plan.tile_count = std::ssize(tiles);
  plan.tiles =
      borrow(pool, "longstride::spgemm::tiles", exec, plan.tile_count * bytes_of<GroupTile>);
  upload(exec, plan.tiles.data<GroupTile>(), tiles.data(), plan.tile_count);
  return plan;
}

template <class Team, class Exec>
void write_spilled_columns(const Exec& exec, const SharedPool& pool, const SpilledPlan& plan,
                           const Inputs& in, const Entries& c) {
  find_spilled_columns<Team>(exec, pool, plan, in, c);
  const SortableGroups groups{{in.arrays.offsets, c.columns.array(), {}}, {}};
  sort_tiles<Team>(spilled_label, exec, groups, plan.tiles.data<GroupTile>(), plan.tile_count,
                   plan.longest);
}

template <class Team, class Scalar, class Exec>
void write_spilled_values(const Exec& exec, const SharedPool& pool, const SpilledPlan& plan,
                          const Inputs& in, const Entries& c) {
  constexpr Index entry_bytes = SpilledSums<Scalar>::entry_bytes;
  const Lease memory = borrow(pool, "longstride::spgemm::sums", exec,
                              larger<Index>(plan.passes.front().sums.size(), 1) * entry_bytes);
  const auto* rows = plan.rows.data<SpilledRow>();
  for (const auto& [range, pieces] : plan.passes) {
    const SpilledSums<Scalar> sums(range, memory.data());
    const auto visit_products = [&, span = pieces](bool knows_exponents) {
      launch_teams<Team>(
          spilled_label, exec, span.size(),
          AddSpilledProducts<Scalar>{in, c, rows, plan.pieces.data<Piece>() + span.begin, sums,
                                     knows_exponents});
    };
    set_bytes(exec, memory.data(), range.size() * entry_bytes, 0);
    visit_products(false);
    if (range.size() == 0) continue;
    visit_products(true);
    for_each_index(spilled_label, exec, range.size(),
                   WriteSpilledSums<Scalar>{rows, plan.row_count, in.arrays.wide_offsets(), sums,
                                            static_cast<Scalar*>(c.values)});
  }
}

}  // namespace longstride::detail::spgemm
