#pragma once

#include <longstride/add/plan.hpp>
#include <longstride/core/host_executor.hpp>

namespace longstride::detail {

/// Columns is a pointer or an IndexArray. Arguments are copies, which stay in registers.
template <class Columns, class Visitor>
void merge_tile(const Addends& sorted, const MergeTiles& tiles, Index tile, const Columns m_columns,
                const Columns n_columns, const Visitor visitor) {
  const IndexArray m_offsets = sorted.m.offsets;
  const IndexArray n_offsets = sorted.n.offsets;
  const MergePoint last = tiles.points[tile + 1];
  Index i = tiles.points[tile].in_m;
  Index j = tiles.points[tile].in_n;
  Index place = Visitor::counts ? 0 : tiles.first_entries[tile];
  const auto visit = [&](Index column, Index in_m, Index in_n) {
    if constexpr (!Visitor::counts) visitor.entry(place, column, visitor.value(in_m, in_n));
    ++place;
  };
  for (Index row = tiles.points[tile].row; row <= last.row; ++row) {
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
    if constexpr (!Visitor::counts) {
      if (row < last.row) visitor.row_end(row, place);
    }
  }
  if constexpr (Visitor::counts) tiles.first_entries[tile] = place;
}

template <class Visitor>
void merge_on_host(const char* label, const HostExecutor& host, const SumAnalysis& plan,
                   const Visitor& visitor) {
  const IndexArray m = plan.sorted.m.columns;
  const IndexArray n = plan.sorted.n.columns;
  host.run_shares(label, plan.tiles.count, host.workers_for(plan.tiles.count, 1), [&](Span mine) {
    for (Index tile = mine.begin; tile < mine.end; ++tile) {
      if (m.wide || n.wide) {
        merge_tile(plan.sorted, plan.tiles, tile, m, n, visitor);
      } else {
        merge_tile(plan.sorted, plan.tiles, tile, static_cast<const std::uint32_t*>(m.data),
                   static_cast<const std::uint32_t*>(n.data), visitor);
      }
    }
  });
}

}  // namespace longstride::detail
