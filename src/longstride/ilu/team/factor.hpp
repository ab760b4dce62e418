#pragma once

// The analysis and the launches of ILU on teams.

#include <longstride/core/ranges.hpp>
#include <longstride/ilu/team/factor_entries.hpp>
#include <longstride/ilu/team/factor_rows.hpp>
#include <longstride/ilu/team/factor_short_rows.hpp>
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

struct FindLongestRow {
  IndexArray offsets;

  KOKKOS_FUNCTION void operator()(Index row, Index& longest) const {
    longest = larger(longest, offsets[row + 1] - offsets[row]);
  }
};

/// See EntryOrder. It may wait for `exec`.
template <class Team, class Exec>
EntryOrder choose_row_kernel(const Exec& exec, const LuPlan& plan) {
  // Longer rows have a longer chain of steps, which only other rows of their level can hide.
  const Index least_level_rows = 2 + Team::processors(exec) / 2;
  constexpr Index most_lanes_per_entry = 4;
  const Index size = plan.pattern.row_count;
  EntryOrder order;
  if (!Team::may_wait || size >= INT32_MAX) return order;
  Index longest = 0;
  reduce_indices("longstride::incomplete_lu::order", exec, size,
                 FindLongestRow{plan.factors.offsets}, Kokkos::Max<Index>(longest));
  const int shift = smaller(arch::ceil_log2(longest), int{Team::lanes_shift});
  const bool is_short = longest <= Team::lanes;
  if (size << shift > most_lanes_per_entry * plan.entry_count) return order;
  if (is_short || (longest <= Team::lanes * row_entries_per_lane &&
                   size >= least_level_rows * plan.triangles[0].level_count)) {
    order.kernel = is_short ? FactorKernel::short_rows : FactorKernel::whole_rows;
    order.lanes_shift = shift;
  }
  return order;
}

template <class Team, class Exec>
EntryOrder order_entries(const Exec& exec, const LuPlan& plan) {
  constexpr const char* label = "longstride::incomplete_lu::order";
  const Index size = plan.pattern.row_count;
  EntryOrder chosen = choose_row_kernel<Team>(exec, plan);
  if (chosen.kernel != FactorKernel::entries) return chosen;
  const Index tiles = ceil_div(plan.entry_count, Team::lanes) + 1;
  EntryOrder order{FactorKernel::entries, 0,
                   IndexBuffer(Lifetime::plan, label, exec, size + 1, plan.entry_count),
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
    const auto by_rows = [&]<class ByRows>(std::type_identity<ByRows>) {
      const int lanes_shift = plan.order.lanes_shift;
      const Index size = plan.pattern.row_count;
      launch_teams<Team>(label, exec, ceil_div(size, ByRows::threads >> lanes_shift),
                         ByRows{{kernel.rows, kernel.row_at_position, size, lanes_shift, given,
                                 kernel.values, kernel.status, kernel.least}});
    };
    if (plan.order.kernel == FactorKernel::short_rows)
      return by_rows(std::type_identity<FactorShortRows<Team, Scalar>>());
    if (plan.order.kernel == FactorKernel::whole_rows)
      return by_rows(std::type_identity<FactorWholeRows<Team, Scalar>>());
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
