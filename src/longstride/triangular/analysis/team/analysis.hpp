#pragma once

#include <longstride/core/ranges.hpp>
#include <longstride/primitives/arena.hpp>
#include <longstride/primitives/prefix_sum.hpp>
#include <longstride/primitives/radix_sort.hpp>
#include <longstride/triangular/analysis/storage.hpp>
#include <longstride/triangular/analysis/team/copy_slices.hpp>
#include <longstride/triangular/analysis/team/levels.hpp>
#include <longstride/triangular/analysis/team/slices.hpp>

namespace longstride::detail::triangular {

struct SummarizeShapes {
  struct value_type {
    Index last_level;
    std::uint32_t kinds;
  };

  StepShapes shapes;

  KOKKOS_FUNCTION void init(value_type& found) const { found = {0, 0}; }

  KOKKOS_FUNCTION void join(value_type& found, const value_type& other) const {
    found = {larger(found.last_level, other.last_level), found.kinds | other.kinds};
  }

  KOKKOS_FUNCTION void operator()(Index step, value_type& found) const {
    join(found, {shapes.levels[step], 1U << shapes.kinds[step]});
  }
};

/// What only the analysis needs. It lies where the unknowns and the values will.
struct AnalysisArrays {
  Index* counter;
  StepShapes shapes;
  Index* digit_counts;
  IndexArray first_slices;
  std::byte* unknowns = nullptr;  ///< Of the first instance that solves for one column.
};

template <class Team, class Exec>
AnalysisArrays allocate_for_slices(const Exec& exec, Index longest, TriangularPlan& plan) {
  const Index size = plan.pattern.row_count;
  const Index longest_whole = longest_whole_row(plan.entry_count, Team::processors(exec));
  SliceSchedule& schedule = plan.schedule;
  schedule.cached_bytes = cached_solution_bytes(Team::cache_bytes(exec));
  schedule.unknown_count = size + (longest > longest_whole ? plan.entry_count / piece_entries : 0);
  schedule.is_narrow = larger(plan.entry_count, schedule.unknown_count) < INT32_MAX - piece_entries;
  AnalysisArrays arrays{};
  allocate_plan(exec, plan, [&](Arena& arena) {
    schedule.position_of_row = arena.take_indices(size, size - 1);
    schedule.inner_needs = arena.take<std::uint8_t>(size);
    arena.overlay([&] {
      arrays = {arena.take<Index>(counter_bytes / bytes_of<Index>),
                {arena.take_indices(size, size), arena.take_indices(size, longest),
                 arena.take<std::uint8_t>(size), arena.take<std::uint8_t>(size), longest_whole,
                 Team::lanes_shift},
                arena.take<Index>(radix_sort_counts(size)),
                arena.take_indices(size + 1, schedule.unknown_count)};
    });
    arrays.unknowns = arena.take(one_column_bytes<Team>(schedule, element_bytes(plan.type)));
  });
  return arrays;
}

/// Sets the levels, the schedule and the ordered pattern of `plan`. `longest` counts a row's terms.
template <class Team, class Exec>
void schedule_slices(const Exec& exec, const TriangleRows& rows, Index longest,
                     TriangularPlan& plan) {
  constexpr const char* label = "longstride::triangular::schedule";
  const AnalysisArrays arrays = allocate_for_slices<Team>(exec, longest, plan);
  const OrderedTriangle& triangle = plan.triangle;
  SliceSchedule& schedule = plan.schedule;
  find_levels<Team>(exec, rows, longest, plan.pattern.entry_count, arrays.shapes, arrays.counter,
                    patience_in_rounds(Team::processors(exec)));

  SummarizeShapes::value_type found{};
  if constexpr (Team::may_wait)
    reduce_indices(label, exec, rows.size, SummarizeShapes{arrays.shapes}, found);
  const bool is_by_level =
      !Team::may_wait ||
      launches_levels(found.last_level + 1, rows.size + plan.entry_count, Team::processors(exec));
  if (is_by_level) {
    for_each_index(label, exec, rows.size, ShapeSingleSteps{arrays.shapes});
    reduce_indices(label, exec, rows.size, SummarizeShapes{arrays.shapes}, found);
  }
  plan.level_count = found.last_level + 1;
  const RowKeys keys{rows, arrays.shapes, found.kinds,
                     arch::ceil_log2(arch::count_ones(found.kinds))};
  radix_sort<Team>("longstride::triangular::sort", exec, keys,
                   arch::ceil_log2(plan.level_count) + keys.kind_bits, triangle.row_at_position,
                   schedule.position_of_row, arrays.digit_counts);

  const KeysByPosition sorted{keys, triangle.row_at_position};
  for_each_index(label, exec, rows.size,
                 CountAtPositions{sorted, schedule.position_of_row, schedule.inner_needs,
                                  triangle.offsets, arrays.first_slices});
  PositionCounts::value_type total;
  exclusive_sum<4>(label, exec, rows.size + 1,
                   PositionCounts{triangle.offsets, arrays.first_slices, rows.size}, total);
  schedule.slice_count = total.slices;
  schedule.slices = allocate<Slice>("longstride::triangular::slices", exec, total.slices);
  auto* slices = schedule.slices.data<Slice>();
  for_each_index(label, exec, total.slices, MakeSlices{sorted, arrays.first_slices, slices});
  if (is_by_level) schedule.wavefronts = find_wavefronts(label, exec, schedule, plan.level_count);
  copy_slices<Team>("longstride::triangular::keys", exec, plan, rows,
                    CopyKeys{rows, schedule.position_of_row, schedule.inner_needs, triangle.keys});
  const Index unknown_bytes = one_column_bytes<Team>(schedule, element_bytes(plan.type));
  if constexpr (Team::may_wait) {
    if (!is_by_level) {
      for_each_index(label, exec, total.slices, FindGates{slices});
      set_bytes(exec, arrays.unknowns, unknown_bytes, 0xff);
    }
  }
  // A constructor ends with a wait, so any instance may take them.
  plan.pool->keep(block_of(one_column_label, {home_of(exec)},
                           Buffer::within_another(arrays.unknowns, unknown_bytes), true));
}

}  // namespace longstride::detail::triangular
