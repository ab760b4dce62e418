#pragma once

#include <longstride/triangular/analysis/team/awaited_levels.hpp>
#include <longstride/triangular/analysis/team/bundles.hpp>
#include <longstride/triangular/team/ticket.hpp>

namespace longstride::detail::triangular {

/// Finds the level and the bundle of each step, with a lane for each. Levels start as all ones. A
/// lane polls those of earlier warps; its own warp's come by shuffles. On a grid most lanes need
/// the lane before, and such a chain is one scan, not a step for each lane.
///
/// Where teams may not wait there are no bundles, and a warp that loses patience says so in the
/// word after the counter. Then the levels are wrong.
template <class Team, class Level>
struct SyncFreeLevels {
  using Mask = typename Team::Mask;
  using Awaited = AwaitedLevels<Team, Level>;
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = sizeof(Level) == 4 ? 5 : 3;
  static constexpr int scratch_bytes = 16;

  TriangleRows rows;
  StepShapes shapes;
  Index* counter;
  /// The team that starts here is given the least levels that the steps before it allow.
  Index seeded_step;
  const Index* seeds;
  const Mask* followers;
  Index patience;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index first = take_ticket(team, counter, team.template scratch<Index>()) * threads;
    const Index step = first + team.thread();
    // Once a warp has given up, later ones need not try.
    const bool is_futile =
        !Team::may_wait &&
        team.ballot(team.lane() == 0 && Kokkos::atomic_load(counter + 1) == 0) != 0;
    Awaited outer{rows, levels(), followers, is_futile ? 0 : patience};
    WarpNeeds<Mask> needs{0, 0};
    if (step < rows.size) {
      needs.lanes = part_terms(step, step - team.lane(), outer);
      if (first == seeded_step) outer.seed(static_cast<Level>(seeds[team.thread()]), seeded_step);
    }
    needs.followers = team.ballot(team.lane() > 0 && (needs.lanes >> (team.lane() - 1) & 1) != 0);
    const Level level = find_level(team, step, outer, needs);
    if constexpr (Team::may_wait) {
      shape_bundles(team, shapes, step, rows.size, needs, level, outer.least_level);
    } else if (outer.patience < 0) {
      Kokkos::atomic_store(counter + 1, Index{0});
    }
  }

  [[nodiscard]] LONGSTRIDE_INLINE Level* levels() const {
    return static_cast<Level*>(shapes.levels.data);
  }

  /// Gives `outer` the terms that need earlier warps, and returns the lanes that the others need.
  LONGSTRIDE_INLINE Mask part_terms(Index step, Index first_in_warp, Awaited& outer) const {
    outer.first_entry = rows.first_entry(rows.step(step));
    outer.end = static_cast<Level>(rows.term_count(rows.step(step)));
    shapes.term_counts.set(step, outer.end);
    Mask lanes = 0;
    for (; outer.end > 0; --outer.end) {
      const Index lane = rows.needed_step(outer.first_entry, outer.end - 1) - first_in_warp;
      if (lane < 0) break;
      lanes |= Mask{1} << lane;
    }
    return lanes;
  }

  /// Publishes each level as soon as it is known, and returns when the whole warp's are.
  LONGSTRIDE_INLINE Level find_level(const Team& team, Index step, Awaited& outer,
                                     WarpNeeds<Mask> needs) const {
    const int lane = team.lane();
    const int head = head_of(lane, needs.followers);
    const Mask self = Mask{1} << lane;
    const Mask chain = (self | (self - 1)) >> head << head;  // From its head to this lane.
    const Mask across = needs.lanes & ~chain;  // The lanes of other chains that it needs.
    const Mask sources =
        reduce_over_lanes(team, across, team.ballot(across != 0) != 0 ? Team::lanes : 1,
                          [](Mask& all, Mask more) { all |= more; });

    Level level = 0;
    Mask waiting = 0;  // For earlier warps.
    for (Mask finished = 0; finished != Team::all_lanes;) {
      // The lanes of a chain mostly ask for neighbouring levels, which costs as much as for one.
      const bool is_eager = (needs.followers >> lane & 3) != 0 || (waiting & (self - 1)) == 0;
      outer.poll(team, waiting != 0, is_eager);
      outer.share_long_list(team);
      waiting = team.ballot(!outer.is_known());
      level = larger(level, outer.least_level);

      // Lanes finish until none that another chain needs is among them.
      Mask fresh = 0;
      do {
        const Mask held = sources == 0 ? waiting : waiting | team.ballot((across & ~finished) != 0);
        const bool finishes = ((finished & self) | (held & chain)) == 0;
        fresh = team.ballot(finishes);
        if ((fresh & needs.followers) != 0) level = follow_chain(team, level, head);
        if (finishes && step < rows.size) publish(team, step, level);
        level = follow_sources(team, level, fresh & sources, across);
        finished |= fresh;
      } while ((fresh & sources) != 0);
    }
    return level;
  }

  LONGSTRIDE_INLINE void publish([[maybe_unused]] const Team& team, Index step, Level level) const {
    if constexpr (Team::may_wait) {
      team.publish(levels() + step, level);
    } else {
      Kokkos::atomic_store(levels() + step, level);
    }
  }

  LONGSTRIDE_INLINE static Level follow_chain(const Team& team, Level level, int head) {
    return scan_over_segments<Team::lanes>(team, level, head,
                                           [](Level& own, Level earlier, int distance) {
                                             own = larger<Level>(own, earlier + distance);
                                           });
  }

  /// Raises `level` above those of the `sources` that are `needed`.
  LONGSTRIDE_INLINE static Level follow_sources(const Team& team, Level level, Mask sources,
                                                Mask needed) {
    for (; sources != 0; sources &= sources - 1) {
      const int source = arch::lowest_one(sources);
      const Level theirs = team.shuffle(level, source);
      if ((needed >> source & 1) != 0) level = larger<Level>(level, theirs + 1);
    }
    return level;
  }
};

}  // namespace longstride::detail::triangular
