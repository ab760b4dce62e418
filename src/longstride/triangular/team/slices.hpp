#pragma once

// The schedule for teams: rows by level and then by length, cut into slices.

#include <longstride/sparse/order_by_key.hpp>
#include <longstride/triangular/plan.hpp>
#include <longstride/triangular/team/levels.hpp>

namespace longstride::detail {

/// Turns each level into the key 8 level + log2(lanes), and finds the largest key.
struct MakeSortKeys {
  GroupArrays needs;
  Index* keys;
  int warp_shift;

  KOKKOS_FUNCTION void operator()(Index step, Index& largest) const {
    const Index lanes = ceil_div(needs.group(step).size(), entries_per_lane);
    keys[step] = 8 * keys[step] + smaller(warp_shift, arch::ceil_log2(lanes));
    largest = larger(largest, keys[step]);
  }
};

struct SliceRule {
  const Index* keys;
  IndexArray step_at_position;
  Index size;
  int warp_shift;
  bool has_one_level;  ///< Whether a slice ends where its level does.

  [[nodiscard]] LONGSTRIDE_INLINE Index key(Index position) const {
    return keys[step_at_position[position]];
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool starts_slice(Index position) const {
    if (position == 0 || position == size) return true;
    const Index shift = key(position) % 8;
    return (position << shift & ((1 << warp_shift) - 1)) == 0 || shift != key(position - 1) % 8 ||
           (has_one_level && key(position) != key(position - 1));
  }

  [[nodiscard]] LONGSTRIDE_INLINE Slice slice_at(Index position) const {
    if (position == size) return Slice::make(size, -1, 0);
    const auto shift = static_cast<int>(key(position) % 8);
    if (has_one_level) return Slice::make(position, key(position) / 8, shift);
    const Index level_before = key(position) / 8 - 1;
    Index gate = -1;
    for (Index beyond = position; beyond - gate > 1;) {
      const Index middle = gate + (beyond - gate) / 2;
      (key(middle) / 8 < level_before ? gate : beyond) = middle;
    }
    return Slice::make(position, gate, shift);
  }
};

struct CountSlices {
  SliceRule rule;

  KOKKOS_FUNCTION void operator()(Index position, Index& count) const {
    count += rule.starts_slice(position) ? 1 : 0;
  }
};

struct PlaceSlices {
  SliceRule rule;
  Slice* slices;

  KOKKOS_FUNCTION void operator()(Index position, Index& count, bool is_final) const {
    if (!rule.starts_slice(position)) return;
    if (is_final) slices[count].first_position = position;
    ++count;
  }
};

struct CompleteSlices {
  SliceRule rule;
  Slice* slices;

  KOKKOS_FUNCTION void operator()(Index slice) const {
    slices[slice] = rule.slice_at(slices[slice].first_position);
  }
};

struct FindLevelStarts {
  const Slice* slices;
  Index* starts;

  KOKKOS_FUNCTION void operator()(Index slice) const {
    const Index level = slices[slice].level();
    if (slice == 0 || level != slices[slice - 1].level()) starts[level] = slice;
  }
};

/// Sets the levels and slices of `plan`, and returns the step at each position.
template <class Team, class Exec>
IndexBuffer schedule_slices(const Exec& exec, const Groups& needs, TriangularPlan& plan) {
  constexpr const char* label = "longstride::triangular::schedule";
  const Index size = needs.group_count;
  const Buffer key_buffer = allocate<Index>(label, exec, size + 1);
  auto* keys = key_buffer.data<Index>();
  find_levels<Team>(exec, needs, keys);

  Index largest_key = 0;
  reduce_indices(label, exec, size, MakeSortKeys{needs.arrays(), keys, Team::lanes_shift},
                 Kokkos::Max<Index>(largest_key));
  plan.level_count = largest_key / 8 + 1;
  IndexBuffer order = order_by_key(label, exec, keys, size, largest_key + 1);

  const SliceRule rule{keys, order.array, size, Team::lanes_shift, !Team::may_wait};
  Index starts = 0;
  reduce_indices(label, exec, size + 1, CountSlices{rule}, starts);
  plan.slice_count = starts - 1;
  plan.slices = allocate<Slice>("longstride::triangular::slices", exec, starts);
  auto* slices = plan.slices.data<Slice>();
  Kokkos::parallel_scan(label, Range<Exec>(exec, 0, size + 1), PlaceSlices{rule, slices});
  for_each_index(label, exec, starts, CompleteSlices{rule, slices});
  if constexpr (!Team::may_wait) {
    for_each_index(label, exec, plan.slice_count, FindLevelStarts{slices, keys});
    plan.level_starts.assign(static_cast<std::size_t>(plan.level_count) + 1, plan.slice_count);
    download(exec, plan.level_starts.data(), keys, plan.level_count);
  }
  return order;
}

}  // namespace longstride::detail
