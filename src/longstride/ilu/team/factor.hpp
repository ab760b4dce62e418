#pragma once

// The analysis and the launches of ILU on teams.

#include <longstride/core/ranges.hpp>
#include <longstride/ilu/team/factor_entries.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/primitives/search.hpp>

namespace longstride::detail::ilu {

struct RowLengthsByPosition {
  using value_type = Index;

  IndexArray offsets;
  IndexArray row_at_position;
  Index size;
  IndexArray first_ranks;

  [[nodiscard]] LONGSTRIDE_INLINE Index load(Index position) const {
    if (position == size) return 0;
    const Index row = row_at_position[position];
    return offsets[row + 1] - offsets[row];
  }
  LONGSTRIDE_INLINE void store(Index position, Index rank) const {
    first_ranks.set(position, rank);
  }
};

struct LocateTiles {
  IndexArray first_ranks;
  Index size;
  Index tile_size;
  IndexArray tile_positions;

  KOKKOS_FUNCTION void operator()(Index tile) const {
    tile_positions.set(tile, row_of_entry(first_ranks, {0, size}, tile * tile_size));
  }
};

template <class Team, class Exec>
EntryOrder order_entries(const Exec& exec, const LuPlan& plan) {
  constexpr const char* label = "longstride::incomplete_lu::order";
  const Index size = plan.pattern.row_count;
  const Index tiles = ceil_div(plan.entry_count, Team::lanes) + 1;
  EntryOrder order{IndexBuffer(Lifetime::plan, label, exec, size + 1, plan.entry_count),
                   IndexBuffer(Lifetime::plan, label, exec, tiles, size),
                   triangular::sort_entries(
                       label, exec, plan.factors, plan.entry_count,
                       {.keeps_lower = false, .keeps_diagonal = false, .transposes = true})};
  exclusive_sum(
      label, exec, size + 1,
      RowLengthsByPosition{plan.factors.offsets, plan.triangles[0].triangle.row_at_position, size,
                           order.first_ranks.array});
  for_each_index(
      label, exec, tiles,
      LocateTiles{order.first_ranks.array, size, Team::lanes, order.tile_positions.array});
  return order;
}

template <class Team, bool RaisesPivots, class Scalar, class Exec>
void factor_on_teams(const Exec& exec, const LuPlan& plan, const SourceValues<Scalar>& given) {
  constexpr const char* label = "longstride::incomplete_lu::factor";
  using Kernel = FactorEntries<Team, Scalar, RaisesPivots>;
  const triangular::TriangularPlan& lower = plan.triangles[0];
  Kernel kernel{LuRows(plan),
                plan.order.upper_columns.arrays(),
                lower.triangle.row_at_position,
                plan.order.first_ranks.array,
                plan.order.tile_positions.array,
                plan.entry_count,
                given,
                plan.work.data<typename Kernel::Value>(),
                status_of(plan),
                nullptr,
                0,
                PivotFloors<Scalar>(plan)};
  set_bytes(exec, plan.work.data(), plan.work.bytes(), 0xff);
  if constexpr (Team::may_wait) {
    launch_teams<Team>(label, exec, ceil_div(plan.entry_count, Kernel::threads), kernel);
  } else {
    for (const triangular::Wavefront& wavefront : lower.schedule.wavefronts) {
      kernel.slices = lower.schedule.slices.data<triangular::Slice>() + wavefront.slices.begin;
      kernel.slice_count = wavefront.slices.size();
      launch_teams<Team>(label, exec, ceil_div(kernel.slice_count, Kernel::threads / Team::lanes),
                         kernel);
    }
  }
}

}  // namespace longstride::detail::ilu
