#pragma once

#include <longstride/arch/bits.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/sparse/groups.hpp>
#include <longstride/triangular/team/ticket.hpp>

namespace longstride::detail {

/// Finds the level of every step in one kernel, a thread for each. Levels start at -1, and a thread
/// polls those it needs: in scratch memory if they belong to its own team.
template <class Team>
struct PollingLevels {
  using Mask = typename Team::Mask;
  static constexpr int threads = 256;
  static constexpr int teams_per_processor = 4;
  static constexpr int scratch_bytes = (threads + 1) * static_cast<int>(sizeof(Index));
  static constexpr int slots = 4;
  static constexpr Index none = -1;

  GroupArrays needs;
  Index step_count;
  Index* levels;
  Index* counter;

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* near = team.template scratch<Index>();
    near[team.thread()] = none;
    const Index first = take_ticket(team, counter, near + threads) * threads;
    const auto poll_level = [&](Index step) {
      return team.poll(step >= first ? near + (step - first) : levels + step);
    };

    const Index step = first + team.thread();
    bool done = step >= step_count;
    Span unseen = done ? Span{} : needs.group(step);
    Index awaited[slots] = {none, none, none, none};
    Index level = 0;
    std::uint32_t idle = 0;
    for (Mask busy = Team::all_lanes; busy != 0; busy = team.ballot(!done)) {
      const bool has_room = awaited[slots - 1] == none;
      skip_known(team, team.ballot(has_room && unseen.size() >= Team::lanes), poll_level, unseen,
                 level);

      // A warp far from the front mostly lets one lane ask, to leave the memory to the others.
      const bool asks = idle < 4 || idle % 8 == 0 || team.lane() == arch::lowest_one(busy);
      const bool advanced = asks && poll_slots(poll_level, unseen, awaited, level);
      if (!done && unseen.size() == 0 && is_empty(awaited)) {
        team.publish(near + team.thread(), level);
        team.publish(levels + step, level);
        done = true;
      }
      idle = team.ballot(advanced) != 0 ? 0 : idle + 1;
      if (idle > 1) team.pause();
    }
  }

  LONGSTRIDE_INLINE static bool is_empty(const Index (&awaited)[slots]) {
    return (awaited[0] & awaited[1] & awaited[2] & awaited[3]) == none;
  }

  /// Returns whether any awaited level has arrived.
  template <class Poll>
  LONGSTRIDE_INLINE bool poll_slots(const Poll& poll_level, Span& unseen, Index (&awaited)[slots],
                                    Index& level) const {
    LONGSTRIDE_UNROLL
    for (Index& step : awaited) {
      if (step == none && unseen.size() > 0) step = needs.keys[unseen.begin++];
    }
    Index found[slots];
    LONGSTRIDE_UNROLL
    for (int s = 0; s < slots; ++s) found[s] = awaited[s] == none ? none : poll_level(awaited[s]);
    bool advanced = false;
    LONGSTRIDE_UNROLL
    for (int s = 0; s < slots; ++s) {
      if (found[s] == none) continue;
      level = larger(level, found[s] + 1);
      awaited[s] = none;
      advanced = true;
    }
    return advanced;
  }

  /// The whole warp reads the long list of each lane in `owners`, up to the first unknown level.
  template <class Poll>
  LONGSTRIDE_INLINE void skip_known(const Team& team, Mask owners, const Poll& poll_level,
                                    Span& unseen, Index& level) const {
    for (; owners != 0; owners &= owners - 1) {
      const int owner = arch::lowest_one(owners);
      Span list = team.shuffle(unseen, owner);
      Index highest = none;
      for (Mask unknown = 0; unknown == 0 && list.size() >= Team::lanes;) {
        const Index found = poll_level(needs.keys[list.begin + team.lane()]);
        highest = larger(highest, found);
        unknown = team.ballot(found == none);
        list.begin += unknown == 0 ? Team::lanes : arch::lowest_one(unknown);
      }
      for (int distance = Team::lanes / 2; distance > 0; distance /= 2) {
        highest = larger(highest, team.shuffle(highest, team.lane() ^ distance));
      }
      if (team.lane() == owner) {
        unseen = list;
        level = larger(level, highest + 1);
      }
    }
  }
};

}  // namespace longstride::detail
