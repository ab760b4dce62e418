#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/primitives/warp.hpp>
#include <longstride/triangular/analysis/team/followers.hpp>

namespace longstride::detail::triangular {

/// What a lane needs from the steps of earlier warps. It polls their levels a few at a time.
///
/// Where teams may not wait, a warp polls only while its patience lasts, and then takes any level.
template <class Team, class Level>
struct AwaitedLevels {
  static constexpr int slots = 4;
  static constexpr Level none = ~Level{0};

  const TriangleRows& rows;
  const Level* levels;
  const typename Team::Mask* followers;  ///< Null if rows are too short to gain from them.
  Index patience;                        ///< In rounds. The same in all lanes.
  Index first_entry = 0;
  Level next = 0;  ///< The first term that it has not looked at.
  Level end = 0;
  Level awaited[slots] = {none, none, none, none};  ///< Steps.
  Level least_level = 0;                            ///< That the levels which have arrived allow.

  [[nodiscard]] LONGSTRIDE_INLINE bool is_known() const { return next == end && are_none(awaited); }

  /// Takes `level` as what all steps before `first_step` allow, and passes over their terms.
  LONGSTRIDE_INLINE void seed(Level level, Index first_step) {
    least_level = level;
    for (next = end; next > 0 && rows.needed_step(first_entry, next - 1) >= first_step;) --next;
  }

  /// If the warp `waits`, it returns only when an awaited level has arrived. Meanwhile, the lanes
  /// that are not eager seldom ask, to leave the memory to the warps at the front.
  LONGSTRIDE_INLINE void poll(const Team& team, bool waits, bool is_eager) {
    LONGSTRIDE_UNROLL
    for (Level& step : awaited) {
      if (step == none && next < end) step = take_next();
    }
    Level found[slots] = {none, none, none, none};
    LONGSTRIDE_NO_UNROLL
    for (std::uint32_t round = 0;; ++round) {
      const bool asks = is_eager || round < 2 || round % 8 == 0;
      LONGSTRIDE_UNROLL
      for (int s = 0; s < slots; ++s) {
        if (asks && awaited[s] != none) found[s] = look(team, awaited[s]);
      }
      if (!waits || team.ballot(!are_none(found)) != 0) break;
      if constexpr (Team::may_wait) {
        if (round > 0) team.pause();
      } else if (--patience < 0) {
        LONGSTRIDE_UNROLL
        for (int s = 0; s < slots; ++s) found[s] = awaited[s] == none ? none : 0;
        break;
      }
    }
    LONGSTRIDE_UNROLL
    for (int s = 0; s < slots; ++s) {
      if (found[s] == none) continue;
      least_level = larger<Level>(least_level, found[s] + 1);
      awaited[s] = none;
    }
  }

  /// The whole warp reads the long list of one lane that is not waiting, as far as it is known.
  LONGSTRIDE_INLINE void share_long_list(const Team& team) {
    const typename Team::Mask owners = team.ballot(are_none(awaited) && end - next >= Team::lanes);
    if (owners == 0) return;
    const int owner = arch::lowest_one(owners);
    const Index list_entry = team.shuffle(first_entry, owner);
    Level list_next = team.shuffle(next, owner);
    const Level list_end = team.shuffle(end, owner);
    Level least = 0;
    for (bool all_known = true; all_known && list_end - list_next >= Team::lanes;) {
      // Three loops, so that the loads of each are in flight together.
      Level steps[slots];
      Level found[slots];
      LONGSTRIDE_UNROLL
      for (int s = 0; s < slots; ++s) {
        const Level term =
            list_next + smaller<Level>(s * Team::lanes + team.lane(), list_end - list_next - 1);
        steps[s] = static_cast<Level>(rows.needed_step(list_entry, term));
      }
      LONGSTRIDE_UNROLL
      for (int s = 0; s < slots; ++s) found[s] = look(team, steps[s]);
      LONGSTRIDE_UNROLL
      for (const Level level : found) {
        least = larger<Level>(least, level + 1);  // An unknown one becomes 0.
        all_known &= team.ballot(level == none) == 0;
        if (all_known) list_next += smaller<Level>(Team::lanes, list_end - list_next);
      }
    }
    least = greatest_of_warp(team, least);
    if (team.lane() != owner) return;
    next = list_next;
    least_level = larger(least_level, least);
  }

 private:
  LONGSTRIDE_INLINE Level look([[maybe_unused]] const Team& team, Level step) const {
    if constexpr (Team::may_wait) {
      return team.poll(levels + step);
    } else {
      return Kokkos::atomic_load(levels + step);
    }
  }

  /// Of steps that follow one another, as in a band or a block, the last has the highest level.
  LONGSTRIDE_INLINE Level take_next() {
    Index step = rows.needed_step(first_entry, next++);
    LONGSTRIDE_NO_UNROLL
    while (followers != nullptr && next < end && rows.needed_step(first_entry, next) == step + 1) {
      auto run = smaller<Level>(run_of_followers<Team>(followers, step + 1), end - next);
      if (run == 0) break;
      if (rows.needed_step(first_entry, next + run - 1) != step + static_cast<Index>(run)) run = 1;
      next += run;
      step += run;
    }
    return static_cast<Level>(step);
  }

  LONGSTRIDE_INLINE static bool are_none(const Level (&all)[slots]) {
    return (all[0] & all[1] & all[2] & all[3]) == none;
  }
};

}  // namespace longstride::detail::triangular
