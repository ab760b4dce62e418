#include <longstride/spgemm/host/long_rows.hpp>

#include <numeric>

#include <longstride/spgemm/host/row_counter.hpp>
#include <longstride/spgemm/tuning.hpp>

namespace longstride::detail::spgemm {
namespace {

constexpr const char* label = "longstride::spgemm::long_rows";

using AnyPatterns = Patterns<IndexArray>;

struct LongRow {
  Index row;
  Span a_entries;
  Span blocks;
  std::vector<Index> cuts{};  ///< Where each piece but the first starts.
  Index products = 0;
  bool is_listed = false;

  [[nodiscard]] Span entries_of(Index block) const {
    const Span mine = tile(a_entries.size(), long_row_block, block - blocks.begin);
    return {a_entries.begin + mine.begin, a_entries.begin + mine.end};
  }
};

struct Blocks {
  std::vector<Span>& columns;
  std::vector<Index> products;
};

void measure_blocks(const HostExecutor& host, Index workers, const AnyPatterns& in,
                    const std::vector<LongRow>& rows, Blocks& blocks) {
  host.run_shares(label, rows.back().blocks.end, workers, [&](Span mine) {
    auto row = std::partition_point(rows.begin(), rows.end(), [&](const LongRow& each) {
      return each.blocks.end <= mine.begin;
    });
    for (Index block = mine.begin; block < mine.end; ++block) {
      if (block == row->blocks.end) ++row;
      const RowExtent extent = measure(WholeRow<IndexArray>{in, row->entries_of(block), nullptr});
      blocks.columns[block] = extent.columns;
      blocks.products[block] = extent.products;
    }
  });
}

/// The sorted columns of every `stride`th product.
std::vector<Index> sample_columns(const AnyPatterns& in, const LongRow& row, const Blocks& blocks,
                                  Index stride) {
  std::vector<Index> samples;
  Index ahead = stride / 2;  // The products before the next sample.
  for (Index block = row.blocks.begin; block < row.blocks.end; ++block) {
    Index left = blocks.products[block];
    for (Index i = row.entries_of(block).begin; ahead < left; ++i) {
      const Span theirs = in.b_row(i);
      for (; ahead < theirs.size(); ahead += stride)
        samples.push_back(in.b_columns[theirs.begin + ahead]);
      ahead -= theirs.size();
      left -= theirs.size();
    }
    ahead -= left;
  }
  std::sort(samples.begin(), samples.end());
  return samples;
}

/// Every piece looks at every block, and walks those that reach it.
Index cost_of_walks(const AnyPatterns& in, const LongRow& row, const Blocks& blocks) {
  const auto piece_of = [&](Index column) {
    return std::upper_bound(row.cuts.begin(), row.cuts.end(), column) - row.cuts.begin();
  };
  Index cost = row.blocks.size() * std::ssize(row.cuts);
  for (Index block = row.blocks.begin; block < row.blocks.end; ++block) {
    if (blocks.products[block] == 0) continue;
    const Span columns = blocks.columns[block];
    cost += (piece_of(columns.end - 1) - piece_of(columns.begin)) *
            (row.entries_of(block).size() + (in.b_ascends ? 0 : blocks.products[block]));
  }
  return cost;
}

/// Pieces of equal products, small enough for the cache if that costs few walks or if they may have
/// lists. Otherwise there are just enough to keep the threads busy and to fit their memory.
void cut_row(const AnyPatterns& in, const Blocks& blocks, Index thread_share, Index workers,
             bool may_list, LongRow& row) {
  constexpr Index samples_per_piece = 16;
  constexpr Index bytes_per_entry = 128;
  for (Index block = row.blocks.begin; block < row.blocks.end; ++block)
    row.products += blocks.products[block];
  const Index work = larger(row.products, row.a_entries.size());
  const Index fewest =
      larger(smaller(ceil_div(work, thread_share), workers),
             ceil_div(row.products, tuning::host_piece_bytes / workers / bytes_per_entry));
  Index count = larger(fewest, ceil_div(row.products, tuning::most_hashed_entries / 2));
  const std::vector<Index> samples =
      sample_columns(in, row, blocks, larger<Index>(row.products / count / samples_per_piece, 1));
  if (samples.empty()) return;
  for (;; count = larger(fewest, count / 2)) {
    row.cuts.clear();
    for (Index i = 1; i < count; ++i) {
      const Index cut = samples[i * std::ssize(samples) / count];
      if (cut > (row.cuts.empty() ? samples[0] : row.cuts.back())) row.cuts.push_back(cut);
    }
    if (cost_of_walks(in, row, blocks) <= work) return;
    row.is_listed = may_list && row.a_entries.size() <= Index{UINT32_MAX};
    if (row.is_listed || count == fewest) return;
  }
}

/// Appends to `lists` one for each piece of the row.
void list_entries(const HostExecutor& host, Index workers, const AnyPatterns& in,
                  const LongRow& row, std::vector<std::vector<std::uint32_t>>& lists) {
  using Lists = std::vector<std::vector<std::uint32_t>>;
  std::vector<Index> starts{0};
  starts.insert(starts.end(), row.cuts.begin(), row.cuts.end());
  const Index count = std::ssize(starts);
  std::vector<Lists> parts(static_cast<std::size_t>(workers), Lists(starts.size()));
  host.run(label, workers, [&](Index worker) {
    const Span mine = share(row.a_entries.size(), workers, worker);
    for (Index i = mine.begin; i < mine.end; ++i) {
      const Span theirs = in.b_row(row.a_entries.begin + i);
      for (Index j = theirs.begin; j < theirs.end; ++j) {
        auto& list = parts[worker][last_at_most(starts.data(), Index{0}, count, in.b_columns[j])];
        if (list.empty() || list.back() != i) list.push_back(static_cast<std::uint32_t>(i));
      }
    }
  });
  const Index first = std::ssize(lists);
  lists.resize(lists.size() + starts.size());
  host.run_shares(label, count, workers, [&](Span mine) {
    for (Index piece = mine.begin; piece < mine.end; ++piece) {
      auto& list = lists[first + piece];
      for (Lists& part : parts) {
        list.insert(list.end(), part[piece].begin(), part[piece].end());
        part[piece] = std::vector<std::uint32_t>();
      }
    }
  });
}

/// A piece that turns out too large for the accumulators is halved.
void count_piece(const Operands& operands, const HostProductPlan& plan, RowCounter& counter,
                 ProductTask piece, std::vector<ProductTask>& counted) {
  const AnyPatterns in(operands);
  const RowPiece source(in, plan, piece, Prefetcher(operands, false));
  const RowExtent extent = measure(source);
  if (extent.products > 0 && !counter.holds(extent)) {
    const Index middle = extent.columns.begin + extent.columns.size() / 2;
    for (const Span half : {Span{source.columns.begin, middle}, Span{middle, source.columns.end}}) {
      piece.columns = half;
      count_piece(operands, plan, counter, piece, counted);
    }
    return;
  }
  piece.products = extent.products;
  piece.reached = extent.columns;
  if (extent.products > 0) piece.entries = {0, counter.count(source, extent).length};
  counted.push_back(piece);
}

}  // namespace

std::vector<ProductTask> count_long_rows(const HostExecutor& host, const Borrow& borrow,
                                         const Operands& operands, const std::vector<Index>& rows,
                                         Index thread_share, HostProductPlan& plan) {
  const AnyPatterns in(operands);
  std::vector<LongRow> long_rows;
  Index block_count = 0;
  for (const Index row : rows) {
    const Index first = block_count;
    block_count += ceil_div(in.a_row(row).size(), long_row_block);
    long_rows.push_back({row, in.a_row(row), {first, block_count}});
  }
  plan.block_columns.resize(static_cast<std::size_t>(block_count));
  Blocks blocks{plan.block_columns, std::vector<Index>(plan.block_columns.size())};
  measure_blocks(host, plan.workers, in, long_rows, blocks);
  // A piece searches each of its rows of B, which must be sorted or short.
  const bool may_list =
      (in.b_ascends || operands.b_pattern.longest_row <= 16) &&
      std::reduce(blocks.products.begin(), blocks.products.end()) <= tuning::most_listed_products;
  host.run_shares(label, std::ssize(rows), smaller(plan.workers, Index{std::ssize(rows)}),
                  [&](Span mine) {
                    for (Index i = mine.begin; i < mine.end; ++i)
                      cut_row(in, blocks, thread_share, plan.workers, may_list, long_rows[i]);
                  });

  std::vector<ProductTask> pieces;
  Index most_products = 1;
  for (LongRow& row : long_rows) {
    Index list = std::ssize(plan.entry_lists);
    if (row.is_listed) list_entries(host, plan.workers, in, row, plan.entry_lists);
    row.cuts.push_back(operands.b.column_count);
    most_products = larger(most_products,
                           smaller(row.products, 2 * row.products / Index{std::ssize(row.cuts)}));
    Index begin = 0;
    for (const Index end : row.cuts) {
      pieces.push_back({{row.row, row.row + 1},
                        {std::exchange(begin, end), end},
                        {},
                        0,
                        row.blocks.begin,
                        row.is_listed ? list++ : -1});
    }
  }
  const Index dense =
      std::min({operands.b.column_count, tuning::widest_dense_row, 16 * most_products});
  plan.for_pieces = size_accumulators("longstride::spgemm::piece_tables", operands.a.type,
                                      plan.workers, tuning::host_piece_bytes, dense,
                                      dense < operands.b.column_count ? most_products : 0);
  const Lease tables = borrow_accumulators(borrow, plan.for_pieces, plan.workers);

  std::vector<std::vector<ProductTask>> counted(static_cast<std::size_t>(plan.workers));
  TaskQueue queue(std::ssize(pieces));
  host.run(label, plan.workers, [&](Index worker) {
    RowCounter counter({plan.for_pieces, tables, operands.a.type, worker}, operands.seed());
    queue.drain([&](Index i) { count_piece(operands, plan, counter, pieces[i], counted[worker]); });
  });
  pieces.clear();
  for (const auto& some : counted) pieces.insert(pieces.end(), some.begin(), some.end());
  return pieces;
}

}  // namespace longstride::detail::spgemm
