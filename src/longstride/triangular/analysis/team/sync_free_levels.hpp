#pragma once

#include <longstride/core/teams.hpp>
#include <longstride/primitives/warp.hpp>
#include <longstride/triangular/analysis/team/step_shapes.hpp>
#include <longstride/triangular/team/ticket.hpp>
#include <longstride/triangular/triangle_rows.hpp>

namespace longstride::detail::triangular {

/// Finds the level and the bundle of each step, with a lane for each. Levels start as all ones. A
/// lane polls those of earlier warps; its own warp's come by shuffles. On a grid most lanes need
/// the lane before, and such a chain is one scan, not a step for each lane.
template <class Team, class Level>
struct SyncFreeLevels {
  using Mask = typename Team::Mask;
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = sizeof(Level) == 4 ? 5 : 3;
  static constexpr int scratch_bytes = 16;
  static constexpr int slots = 4;
  static constexpr Level none = ~Level{0};

  TriangleRows rows;
  StepShapes shapes;
  Index* counter;
  /// The team that starts here is given the least levels that the steps before it allow.
  Index seeded_step;
  const Index* seeds;

  LONGSTRIDE_INLINE static bool are_none(const Level (&all)[slots]) {
    return (all[0] & all[1] & all[2] & all[3]) == none;
  }

  /// What a lane needs from earlier warps.
  struct Outer {
    Index first_entry = 0;
    Level next = 0;  ///< The first term that it has not looked at.
    Level end = 0;
    Level awaited[slots] = {none, none, none, none};
    Level least_level = 0;

    [[nodiscard]] LONGSTRIDE_INLINE bool awaits_nothing() const { return are_none(awaited); }
    [[nodiscard]] LONGSTRIDE_INLINE bool is_known() const {
      return next == end && awaits_nothing();
    }
  };

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Index first = take_ticket(team, counter, team.template scratch<Index>()) * threads;
    const Index step = first + team.thread();
    const Index first_in_warp = step - team.lane();
    Outer outer;
    Mask inside = 0;
    if (step < rows.size) {
      outer.first_entry = rows.first_entry(rows.step(step));
      outer.end = static_cast<Level>(rows.term_count(rows.step(step)));
      shapes.term_counts.set(step, outer.end);
      for (; outer.end > 0; --outer.end) {
        const Index lane = rows.needed_step(outer.first_entry, outer.end - 1) - first_in_warp;
        if (lane < 0) break;
        inside |= Mask{1} << lane;
      }
      if (first == seeded_step) take_seed(team, outer);
    }
    const Mask followers = team.ballot(team.lane() > 0 && (inside >> (team.lane() - 1) & 1) != 0);
    const Level level = find_level(team, step, outer, inside, followers);
    find_bundles(team, step, level, outer.least_level, inside, followers);
  }

  LONGSTRIDE_INLINE void take_seed(const Team& team, Outer& outer) const {
    outer.least_level = static_cast<Level>(seeds[team.thread()]);
    Level& term = outer.next;
    for (term = outer.end;
         term > 0 && rows.needed_step(outer.first_entry, term - 1) >= seeded_step;) {
      --term;
    }
  }

  /// The nearest lane, from this one down, that is not among `followers`.
  LONGSTRIDE_INLINE static int head_of(int lane, Mask followers) {
    if ((followers >> lane & 1) == 0) return lane;
    const Mask heads = ~followers & ((Mask{1} << lane) - 1);
    return arch::ceil_log2(static_cast<Index>(heads >> 1) + 1);
  }

  LONGSTRIDE_INLINE Level find_level(const Team& team, Index step, Outer& outer, Mask inside,
                                     Mask followers) const {
    const int lane = team.lane();
    const int head = head_of(lane, followers);
    const Mask self = Mask{1} << lane;
    const Mask chain = (self | (self - 1)) >> head << head;
    const Mask across = inside & ~chain;
    const Mask sources =
        reduce_over_lanes(team, across, team.ballot(across != 0) != 0 ? Team::lanes : 1,
                          [](Mask& all, Mask more) { all |= more; });
    Level level = 0;
    Mask unknown = 0;
    for (Mask finished = 0; finished != Team::all_lanes;) {
      // The lanes of a chain mostly ask for neighbouring levels, which costs as much as for one.
      const bool is_eager = (followers >> lane & 3) != 0 || (unknown & (self - 1)) == 0;
      poll_slots(team, outer, unknown != 0, is_eager);
      share_long_list(team, outer);
      unknown = team.ballot(!outer.is_known());
      level = larger(level, outer.least_level);

      for (Mask fresh = 1; fresh != 0; fresh &= sources) {
        const Mask held = sources == 0 ? unknown : unknown | team.ballot((across & ~finished) != 0);
        const bool finishes = ((finished & self) | (held & chain)) == 0;
        fresh = team.ballot(finishes);
        if ((fresh & followers) != 0) {
          level = scan_over_segments<Team::lanes>(team, level, head,
                                                  [](Level& own, Level earlier, int distance) {
                                                    own = larger<Level>(own, earlier + distance);
                                                  });
        }
        if (finishes && step < rows.size) team.publish(levels() + step, level);
        for (Mask rest = fresh & sources; rest != 0; rest &= rest - 1) {
          const int source = arch::lowest_one(rest);
          const Level needed = team.shuffle(level, source);
          if ((across >> source & 1) != 0) level = larger<Level>(level, needed + 1);
        }
        finished |= fresh;
      }
    }
    return level;
  }

  [[nodiscard]] LONGSTRIDE_INLINE Level* levels() const {
    return static_cast<Level*>(shapes.levels.data);
  }

  /// If the warp `waits`, it returns only when an awaited level has arrived. Meanwhile, the lanes
  /// that are not eager seldom ask, to leave the memory to the warps at the front.
  LONGSTRIDE_INLINE void poll_slots(const Team& team, Outer& outer, bool waits,
                                    bool is_eager) const {
    LONGSTRIDE_UNROLL
    for (Level& step : outer.awaited) {
      if (step == none && outer.next < outer.end) {
        step = static_cast<Level>(rows.needed_step(outer.first_entry, outer.next++));
      }
    }
    Level found[slots] = {none, none, none, none};
    LONGSTRIDE_NO_UNROLL
    for (std::uint32_t round = 0;; ++round) {
      const bool asks = is_eager || round < 2 || round % 8 == 0;
      LONGSTRIDE_UNROLL
      for (int s = 0; s < slots; ++s) {
        if (asks && outer.awaited[s] != none) found[s] = team.poll(levels() + outer.awaited[s]);
      }
      if (!waits || team.ballot(!are_none(found)) != 0) break;
      if (round > 0) team.pause();
    }
    LONGSTRIDE_UNROLL
    for (int s = 0; s < slots; ++s) {
      if (found[s] == none) continue;
      outer.least_level = larger<Level>(outer.least_level, found[s] + 1);
      outer.awaited[s] = none;
    }
  }

  /// The whole warp reads the long list of one lane that is not waiting, as far as it is known.
  LONGSTRIDE_INLINE void share_long_list(const Team& team, Outer& outer) const {
    const Mask owners =
        team.ballot(outer.awaits_nothing() && outer.end - outer.next >= Team::lanes);
    if (owners == 0) return;
    const int owner = arch::lowest_one(owners);
    const Index first_entry = team.shuffle(outer.first_entry, owner);
    Level next = team.shuffle(outer.next, owner);
    const Level end = team.shuffle(outer.end, owner);
    Level least = 0;
    for (bool is_known = true; is_known && end - next >= Team::lanes;) {
      Level found[slots];
      LONGSTRIDE_UNROLL
      for (int s = 0; s < slots; ++s) {
        const Level term = next + smaller<Level>(s * Team::lanes + team.lane(), end - next - 1);
        found[s] = static_cast<Level>(rows.needed_step(first_entry, term));
      }
      LONGSTRIDE_UNROLL
      for (Level& level : found) level = team.poll(levels() + level);
      LONGSTRIDE_UNROLL
      for (const Level level : found) {
        least = larger<Level>(least, level + 1);  // An unknown one becomes 0.
        is_known &= team.ballot(level == none) == 0;
        if (is_known) next += smaller<Level>(Team::lanes, end - next);
      }
    }
    least = greatest_of_warp(team, least);
    if (team.lane() != owner) return;
    outer.next = next;
    outer.least_level = larger(outer.least_level, least);
  }

  /// A row joins the bundle before it if all else that it needs lies in levels below the bundle's.
  LONGSTRIDE_INLINE void find_bundles(const Team& team, Index step, Level level, Level outer_level,
                                      Mask inside, Mask followers) const {
    const int lane = team.lane();
    const Index terms = step < rows.size ? shapes.term_counts[step] : 0;
    const Mask whole = team.ballot(terms <= shapes.longest_whole);
    const Mask candidates = followers & whole & whole << 1 & team.ballot(outer_level < level);
    Mask joined = 0;
    Level least = outer_level;
    Level least_for_bundle = outer_level;
    Level bundle_level = 0;
    for (int next = 0, head = 0; next < Team::lanes && candidates >> next != 0; ++next) {
      const Level next_level = team.shuffle(level, next);
      const Mask joins =
          candidates & team.ballot(least_for_bundle <= bundle_level) & Mask{1} << next;
      if (joins != 0 && next - head < largest_bundle) {
        joined |= joins;
      } else {
        head = next;
        bundle_level = next_level;
        least_for_bundle = least;
      }
      if ((inside >> next & 1) != 0) least = larger<Level>(least, next_level + 1);
    }

    const int head = head_of(lane, joined);
    const auto inner = static_cast<std::uint32_t>(inside >> head);
    int kind = shapes.sync_free_kind_for(terms - arch::count_ones(inner));
    if (joined != 0) {
      // All rows of a bundle get the lanes of its longest.
      kind = scan_over_segments<largest_bundle>(
          team, kind, head, [](int& own, int earlier, int) { own = larger(own, earlier); });
      kind = team.shuffle(kind, lane + arch::lowest_one(static_cast<Mask>(~(joined >> lane >> 1))));
    }
    if (step < rows.size) shapes.set(step, terms, kind, inner);
  }
};

}  // namespace longstride::detail::triangular
