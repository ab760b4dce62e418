#pragma once

// What kernels for teams share, on top of a back end's Team class.

#include <longstride/arch/teams.hpp>
#include <longstride/core/geometry.hpp>

namespace longstride::detail {

/// Runs `count` teams with Kernel::scratch_bytes of scratch memory each, in as many launches as
/// the back end needs.
template <class Team, class Exec, class Kernel>
void launch_teams(const char* label, const Exec& exec, Index count, const Kernel& kernel) {
  static_assert(Kernel::threads % Team::lanes == 0 && Kernel::threads <= Team::largest_team);
  static_assert(Kernel::scratch_bytes <= Team::largest_scratch(Kernel::threads));
  static_assert(arch::resident_teams<Kernel>(Team::limits) >= 1);
  for_each_tile({0, count}, Team::largest_league(Kernel::threads), [&](Span league) {
    Team::launch(label, exec, league.begin, static_cast<int>(league.size()), kernel);
  });
}

/// The threads that the whole device holds at once.
template <class Team, class Exec>
Index resident_threads(const Exec& exec) {
  return Team::processors(exec) * Team::limits.threads;
}

}  // namespace longstride::detail
