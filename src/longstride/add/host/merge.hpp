#pragma once

#include <longstride/add/plan.hpp>
#include <longstride/core/host_executor.hpp>

namespace longstride::detail::add {

/// Columns is a pointer or an IndexArray. Members are copies, which stay in registers.
template <class Columns, class Visitor>
struct HostMerge {
  IndexArray m_offsets;
  IndexArray n_offsets;
  Columns m_columns;
  Columns n_columns;
  MergePoint first;
  MergePoint last;
  Visitor visitor;

  [[gnu::noinline]] static void run(const SumAnalysis& plan, Index tile, Columns m_columns,
                                    Columns n_columns, const Visitor& visitor) {
    const MergeTiles& tiles = plan.tiles;
    HostMerge self{plan.sorted.m.offsets, plan.sorted.n.offsets,  m_columns, n_columns,
                   tiles.points[tile],    tiles.points[tile + 1], visitor};
    const Index count = self.last.in_m - self.first.in_m;
    const Index start = Visitor::counts ? 0 : tiles.first_entries[tile];
    const bool has_one_pattern =
        count == self.last.in_n - self.first.in_n &&
        (Visitor::trusts_sizes ? count == tiles.first_entries[tile + 1] - start
                               : self.are_alike(count));
    const Index end = has_one_pattern ? self.pair_all(start, count) : self.merge(start);
    self.visitor.tile_end(tile, end);
  }

  [[gnu::always_inline]] bool are_alike(Index count) const {
    std::uint64_t differences = 0;
    for (Index k = 0; k < count; ++k) {
      differences |= m_columns[first.in_m + k] ^ n_columns[first.in_n + k];
    }
    if (differences != 0) return false;
    for (Index row = first.row + 1; row <= last.row; ++row) {
      differences |= (m_offsets[row] - first.in_m) ^ (n_offsets[row] - first.in_n);
    }
    return differences == 0;
  }

  /// Terms often have one pattern, and then need no merge.
  [[gnu::always_inline]] Index pair_all(Index start, Index count) {
    for (Index k = 0; k < count; ++k) {
      visitor.entry(start + k, m_columns[first.in_m + k],
                    visitor.value(first.in_m + k, first.in_n + k));
    }
    for (Index row = first.row; row < last.row; ++row) {
      visitor.row_end(row, start + (m_offsets[row + 1] - first.in_m));
    }
    return start + count;
  }

  [[gnu::always_inline]] Index merge(Index place) {
    Index i = first.in_m;
    Index j = first.in_n;
    const auto visit = [&](Index column, Index in_m, Index in_n) {
      visitor.entry(place++, column, visitor.value(in_m, in_n));
    };
    for (Index row = first.row; row <= last.row; ++row) {
      const Index m_end = row < last.row ? m_offsets[row + 1] : last.in_m;
      const Index n_end = row < last.row ? n_offsets[row + 1] : last.in_n;
      while (i < m_end && j < n_end) {
        const Index left = m_columns[i];
        const Index right = n_columns[j];
        if (left == right) {
          visit(left, i++, j++);
        } else if (left < right) {
          visit(left, i++, -1);
        } else {
          visit(right, -1, j++);
        }
      }
      for (; i < m_end; ++i) visit(m_columns[i], i, -1);
      for (; j < n_end; ++j) visit(n_columns[j], -1, j);
      if (row < last.row) visitor.row_end(row, place);
    }
    return place;
  }
};

template <class Visitor>
void merge_on_host(const char* label, const HostExecutor& host, const SumAnalysis& plan,
                   const Visitor& visitor) {
  const IndexArray m = plan.sorted.m.columns;
  const IndexArray n = plan.sorted.n.columns;
  host.run_shares(label, plan.tiles.count, host.workers_for(plan.tiles.count, 1), [&](Span mine) {
    for (Index tile = mine.begin; tile < mine.end; ++tile) {
      if (m.wide || n.wide) {
        HostMerge<IndexArray, Visitor>::run(plan, tile, m, n, visitor);
      } else {
        using Narrow = const std::uint32_t*;
        HostMerge<Narrow, Visitor>::run(plan, tile, static_cast<Narrow>(m.data),
                                        static_cast<Narrow>(n.data), visitor);
      }
    }
  });
}

}  // namespace longstride::detail::add
