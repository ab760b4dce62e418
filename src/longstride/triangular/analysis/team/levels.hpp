#pragma once

#include <algorithm>
#include <vector>

#include <longstride/core/allocate.hpp>
#include <longstride/core/transfer.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/loops.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/triangular/analysis/team/sync_free_levels.hpp>
#include <longstride/triangular/team/schedule.hpp>

namespace longstride::detail::triangular {

/// Lists the teams of SyncFreeLevels in which a warp has more than `most` entries to read.
struct ListHeavyTeams {
  TriangleRows rows;
  Index threads;
  Index lanes;
  Index most;
  Index* count_and_teams;

  KOKKOS_FUNCTION void operator()(Index team) const {
    bool is_heavy = false;
    for (Span steps = tile(rows.size, threads, team); steps.size() > 0; steps.begin += lanes) {
      is_heavy |=
          rows.stored_entries({steps.begin, smaller(steps.begin + lanes, steps.end)}).size() > most;
    }
    if (is_heavy) count_and_teams[1 + Kokkos::atomic_fetch_add(count_and_teams, Index{1})] = team;
  }
};

/// For each of `steps`, finds the least level that the steps before them allow.
struct SeedLevels {
  TriangleRows rows;
  IndexArray levels;
  Span steps;
  Index* seeds;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Span entries = rows.stored_entries(steps);
    const Index first_row = smaller(rows.step(steps.begin), rows.step(steps.end - 1));
    for (Index entry = entries.begin + thread; entry < entries.end;) {
      const Index row = row_of_entry(rows.offsets, {first_row, first_row + steps.size()}, entry);
      Index level = 0;
      for (const Index end = rows.offsets[row + 1]; entry < end; entry += threads) {
        const Index needed = rows.step(rows.columns[entry]);
        if (needed < steps.begin) level = larger(level, levels[needed] + 1);
      }
      if (level > 0) Kokkos::atomic_max(seeds + (rows.step(row) - steps.begin), level);
    }
  }

  static constexpr Index threads = Index{1} << 16;
};

/// A team with very long rows starts a new launch, so that the whole device can read them first.
template <class Team, class Level, class Exec>
void find_levels_sync_free(const Exec& exec, const TriangleRows& rows, Index longest,
                           Index stored_count, const StepShapes& shapes, Index* counter,
                           Index patience) {
  constexpr const char* label = "longstride::triangular::levels";
  using Kernel = SyncFreeLevels<Team, Level>;
  const Index team_count = ceil_div(rows.size, Kernel::threads);
  const Index most = most_entries_of_a_warp(stored_count, Team::processors(exec));
  std::vector<Index> heavy;
  Lease buffer;
  if (longest * Team::lanes > most) {
    const Index most_heavy = stored_count / most;
    buffer = temporary<Index>(label, exec, larger<Index>(1 + most_heavy, Kernel::threads));
    auto* list = buffer.data<Index>();
    set_bytes(exec, list, bytes_of<Index>, 0);
    for_each_index(label, exec, team_count,
                   ListHeavyTeams{rows, Kernel::threads, Team::lanes, most, list});
    heavy.resize(static_cast<std::size_t>(download_one(exec, list)));
    download(exec, heavy.data(), list + 1, std::ssize(heavy));
    std::ranges::sort(heavy);
  }

  set_bytes(exec, counter, counter_bytes + rows.size * bytes_of<Level>, 0xff);
  using Mask = typename Team::Mask;
  Lease followers;
  if (longest > Kernel::Awaited::slots) {
    followers = temporary<Mask>(label, exec, ceil_div(rows.size, Team::lanes));
    launch_teams<Team>(label, exec, ceil_div(rows.size, MarkFollowers<Team>::threads),
                       MarkFollowers<Team>{rows, followers.data<Mask>()});
  }
  Kernel kernel{rows, shapes, counter, -1, buffer.data<Index>(), followers.data<Mask>(), patience};
  Index launched = 0;
  for (const Index team : heavy) {
    launch_teams<Team>(label, exec, team - launched, kernel);
    launched = team;
    const Span steps = tile(rows.size, Kernel::threads, team);
    kernel.seeded_step = steps.begin;
    set_bytes(exec, buffer.data(), buffer.bytes(), 0);
    for_each_index(label, exec, SeedLevels::threads,
                   SeedLevels{rows, shapes.levels, steps, buffer.data<Index>()});
  }
  launch_teams<Team>(label, exec, team_count - launched, kernel);
}

/// The shapes for a solve level by level, which has no bundles.
struct ShapeSingleSteps {
  StepShapes shapes;

  KOKKOS_FUNCTION void operator()(Index step) const {
    const Index terms = shapes.term_counts[step];
    shapes.set(step, terms, shapes.kind_for(terms), 0);
  }
};

/// For a device whose teams have waited for each other in vain.
template <class Exec>
void follow_levels_on_host(const Exec& exec, TriangleRows rows, const StepShapes& shapes) {
  constexpr const char* label = "longstride::triangular::levels";

  const auto on_host = [](Index bytes) {
    return allocate_in<Kokkos::HostSpace>(label, Kokkos::DefaultHostExecutionSpace(), bytes);
  };
  const auto bring = [&](IndexArray& array, Index count) {
    Buffer copy = on_host(count * array.width());
    download(exec, copy.data(), static_cast<const std::byte*>(array.data), copy.bytes());
    array.data = copy.data();
    return copy;
  };
  const Buffer offsets = bring(rows.offsets, rows.size + 1);
  const Buffer columns = bring(rows.columns, rows.offsets[rows.size]);
  const Buffer levels = on_host(rows.size * shapes.levels.width());
  follow_levels(rows, {levels.data(), shapes.levels.wide}, [](Index, Index, Index) {});
  upload(exec, static_cast<std::byte*>(shapes.levels.data), levels.data(), levels.bytes());
}

/// Sets the levels and the term counts, and where teams may wait the other shapes too. The levels
/// lie right behind `counter`. `longest` counts the terms of a row, and `stored_count` the entries
/// of both triangles.
template <class Team, class Exec>
void find_levels(const Exec& exec, const TriangleRows& rows, Index longest, Index stored_count,
                 const StepShapes& shapes, Index* counter, Index patience) {
  if (shapes.levels.wide) {
    find_levels_sync_free<Team, std::uint64_t>(exec, rows, longest, stored_count, shapes, counter,
                                               patience);
  } else {
    find_levels_sync_free<Team, std::uint32_t>(exec, rows, longest, stored_count, shapes, counter,
                                               patience);
  }
  if constexpr (!Team::may_wait) {
    if (download_one(exec, counter + 1) == 0) follow_levels_on_host(exec, rows, shapes);
  }
}

}  // namespace longstride::detail::triangular
