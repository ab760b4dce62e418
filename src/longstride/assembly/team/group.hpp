#pragma once

#include <optional>

#include <longstride/assembly/triplets.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/sparse/group_entries.hpp>

namespace longstride::detail::assembly {

/// Advances the cursor of each triplet's row, and with Places also puts the triplet there. A run of
/// one row within a warp shares an atomic operation, and is written side by side.
template <class Team, bool Places>
struct AdvanceRowCursors {
  using Mask = typename Team::Mask;
  static constexpr int threads = 128;
  static constexpr int teams_per_processor = 10;
  static constexpr int scratch_bytes = 0;
  static constexpr int batch = 4;
  static constexpr int share = threads * batch;

  PlaceTriplet given;
  Index count;
  /// A stray triplet sets the one after the last row's to more than `count`.
  Index* cursors;
  GroupArrays groups;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index first = team.rank() * share;
    const auto left = static_cast<unsigned>(smaller<Index>(count - first, Index{share}));
    const auto own = [&](int b) { return static_cast<unsigned>(b * threads + team.thread()); };
    const auto present = [&](int b) { return smaller(own(b), left - 1); };
    Index rows[batch];
    Index columns[batch];
    given.rows.load(first, rows, present);
    given.columns.load(first, columns, present);

    const int lane = team.lane();
    Index places[batch]{};
    int heads[batch];
    LONGSTRIDE_UNROLL
    for (int b = 0; b < batch; ++b) {
      if (!Places && given.strays(rows[b], columns[b]))
        Kokkos::atomic_store(cursors + given.rows.extent, count + 1);
      if (own(b) >= left || !given.keeps(rows[b], columns[b])) rows[b] = -1;
      const bool is_head = team.shuffle(rows[b], larger(lane - 1, 0)) != rows[b] || lane == 0;
      const Mask all_heads = team.ballot(is_head);
      heads[b] = arch::highest_one(all_heads & Team::all_lanes >> (Team::lanes - 1 - lane));
      if (!is_head || rows[b] < 0) continue;
      const Mask later = all_heads >> lane >> 1;
      const Index length = later != 0 ? 1 + arch::lowest_one(later) : Team::lanes - lane;
      if constexpr (Places) {
        places[b] = Kokkos::atomic_fetch_add(cursors + rows[b], length);
      } else {
        Kokkos::atomic_add(cursors + rows[b], length);
      }
    }
    LONGSTRIDE_UNROLL
    for (int b = 0; Places && b < batch; ++b) {
      const Index place = team.shuffle(places[b], heads[b]) + (lane - heads[b]);
      if (rows[b] < 0) continue;
      groups.keys.set(place, columns[b]);
      groups.sources.set(place, first + own(b));
    }
  }
};

/// The triplets by row, in any order within one, or nothing if one strays. Waits for `exec`.
template <class Team, class Exec>
std::optional<Groups> group_on_teams(const Exec& exec, const PlaceTriplet& given, Index count,
                                     Lifetime lifetime) {
  constexpr const char* label = "longstride::assembly::rows";
  using Count = AdvanceRowCursors<Team, false>;
  const Index teams = ceil_div(count, Count::share);
  const Index offset_count = saturating_sum(given.rows.extent, 2);
  const Lease cursor_buffer = temporary<Index>(label, exec, offset_count);
  auto* cursors = cursor_buffer.data<Index>();
  set_bytes(exec, cursors, offset_count * bytes_of<Index>, 0);
  launch_teams<Team>(label, exec, teams, Count{given, count, cursors, {}});
  const Index kept = counts_to_offsets(label, exec, cursors, offset_count - 1);
  if (kept > count) return {};

  // With one label, a large array would make the pool give up the block of a small one.
  Groups groups{
      given.rows.extent, kept,
      IndexBuffer(lifetime, "longstride::assembly::offsets", exec, offset_count, kept),
      IndexBuffer(lifetime, "longstride::assembly::columns", exec, kept, given.columns.extent - 1),
      IndexBuffer(lifetime, "longstride::assembly::triplets", exec, kept, count - 1)};
  for_each_index(label, exec, offset_count,
                 CopyIndices{groups.offsets.array, IndexArray::of(cursors)});
  launch_teams<Team>(label, exec, teams,
                     AdvanceRowCursors<Team, true>{given, count, cursors, groups.arrays()});
  return groups;
}

}  // namespace longstride::detail::assembly
