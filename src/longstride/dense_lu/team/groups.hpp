#pragma once

// A group of lanes takes a task, and keeps its working copy in scratch memory if that fits.

#include <algorithm>

#include <longstride/arch/bits.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/dense_lu/tuning.hpp>

namespace longstride::detail::dense_lu {

struct TaskGroups {
  Index tasks;
  int shift;  ///< Of a group's lanes.
  Index bytes_each;
  bool fits_scratch;
  Index teams;

  /// A lane for each row, or more if the scratch memory holds too few tasks for that.
  TaskGroups(Index task_count, int width, Index task_bytes, int scratch_bytes)
      : tasks(task_count),
        shift(smaller(arch::ceil_log2(width), tuning::team_shift)),
        bytes_each(round_up(task_bytes, 16)),
        fits_scratch(bytes_each <= scratch_bytes) {
    while (shift < tuning::team_shift && in_a_team() * bytes_each > scratch_bytes) ++shift;
    teams = ceil_div(tasks, in_a_team());
    if (!fits_scratch) teams = std::clamp<Index>(tuning::most_work_bytes / bytes_each, 1, teams);
  }

  [[nodiscard]] LONGSTRIDE_INLINE int in_a_team() const { return tuning::team_threads >> shift; }
  [[nodiscard]] Index work_bytes() const { return fits_scratch ? 0 : teams * bytes_each; }

  /// Calls body(task) in every thread of the team, also for tasks beyond the last.
  template <class Team, class Body>
  LONGSTRIDE_INLINE void for_each_task(const Team& team, const Body& body) const {
    for (Index first = team.rank() * in_a_team(); first < tasks; first += teams * in_a_team())
      body(first + (team.thread() >> shift));
  }
};

}  // namespace longstride::detail::dense_lu
