#pragma once

// The launches of a solve on teams.

#include <longstride/core/borrow.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/loops.hpp>
#include <longstride/triangular/solve/job.hpp>
#include <longstride/triangular/solve/team/level_solve.hpp>
#include <longstride/triangular/solve/team/sync_free_solve.hpp>
#include <longstride/triangular/solve/team/write_solution.hpp>

namespace longstride::detail::triangular {

inline constexpr const char* solve_label = "longstride::triangular::solve";

/// A launch for each wide level, and one team for each run of narrow ones. Teams that may wait come
/// here with too few of those to need that kernel.
template <class Team, class Exec, class Arrays>
void launch_levels(const Exec& exec, const Arrays& arrays,
                   const std::vector<Wavefront>& wavefronts) {
  using Wide = SolveWideLevel<Team, Arrays>;
  // A launch costs about as much as one and a half rounds of a team.
  const Index widest_narrow =
      Team::may_wait ? 0 : Index{3} * Team::largest_team / Team::lanes / 2 >> arrays.packs_shift();
  const auto launch_narrow = [&]([[maybe_unused]] Span run) {
    if constexpr (!Team::may_wait) {
      launch_teams<Team>(solve_label, exec, run.size() > 0 ? 1 : 0,
                         SolveNarrowLevels<Team, Arrays>{arrays, run});
    }
  };
  Index done = 0;
  for (const Wavefront& wavefront : wavefronts) {
    if (wavefront.slices.size() <= widest_narrow && !wavefront.has_pieces) continue;
    const auto launch_wide = [&](Slice::Kind kind) {
      launch_teams<Team>(
          solve_label, exec,
          ceil_div(wavefront.slices.size() << arrays.packs_shift(), 1 << Wide::warps_shift),
          Wide{arrays, wavefront.slices, kind,
               &wavefront != &wavefronts.back() || !arrays.writes_x});
    };
    launch_narrow({done, wavefront.slices.begin});
    if (wavefront.has_pieces) launch_wide(Slice::Kind::piece);
    launch_wide(wavefront.has_pieces ? Slice::Kind::last_piece : Slice::Kind::rows);
    done = wavefront.slices.end;
  }
  launch_narrow({done, wavefronts.back().slices.end});
}

/// A pass solves for as many packs of columns as a team has warps.
template <class Team, class Scalar, class Stored, int Count, class Int, bool InPlace = false,
          class Exec>
void solve_on_teams(const Exec& exec, const SolveJob& job) {
  using Arrays = SolveArrays<Scalar, Stored, Count, Int, InPlace>;
  using Unknown = typename Arrays::Unknown;
  using Kernel =
      std::conditional_t<Team::may_wait, SyncFreeSolve<Team, Arrays>, SolveWideLevel<Team, Arrays>>;
  const std::span<const TriangularPlan> plans = job.plans;
  const Index columns = job.columns;
  constexpr int most_packs = 1 << Kernel::warps_shift;
  const auto shift_for = [](Index count) {
    return arch::ceil_log2(smaller<Index>(ceil_div(count, Count), most_packs));
  };
  const auto bytes_for = [](const TriangularPlan& plan, int packs_shift) {
    return counter_bytes + (plan.schedule.unknown_count << packs_shift) * bytes_of<Unknown>;
  };
  const bool fits_plans = columns == 1 && sizeof(Unknown) == sizeof(Stored);
  // Two sets that have room for the widest pass, and fill little of the cache, serve every solve.
  constexpr Index widest_bytes = Index{most_packs} * largest_pack_bytes;
  const bool is_small = Team::may_wait && plans[0].pattern.row_count * 2 * widest_bytes <=
                                              plans[0].schedule.cached_bytes / 4;
  const auto set_size_of = [&](const TriangularPlan& plan) -> Index {
    if (fits_plans) return Team::may_wait ? plan.schedule.unknown_count : 0;
    return is_small ? plan.schedule.unknown_count * widest_bytes / bytes_of<Unknown> : 0;
  };
  // Sets belong to one triangle. Unknowns that are reset before each launch serve both in turn.
  const bool are_shared = !fits_plans && !is_small;
  const auto borrow_for = [&](const TriangularPlan& plan) {
    if (fits_plans) {
      return borrow(plan.pool, one_column_label, exec,
                    one_column_bytes<Team>(plan.schedule, bytes_of<Stored>));
    }
    if (is_small) {
      return borrow(plan.pool, "longstride::triangular::sets", exec,
                    counter_bytes + 2 * set_size_of(plan) * bytes_of<Unknown>);
    }
    return borrow(plan.pool, "longstride::triangular::unknowns", exec,
                  larger(bytes_for(plans.front(), shift_for(columns)),
                         bytes_for(plans.back(), shift_for(columns))));
  };
  Lease leases[] = {borrow_for(plans.front()),
                    plans.size() > 1 && !are_shared ? borrow_for(plans.back()) : Lease()};

  for_each_tile({0, columns}, Count * most_packs, [&](Span pass) {
    const int packs_shift = shift_for(pass.size());
    for (const TriangularPlan& plan : plans) {
      const SliceSchedule& schedule = plan.schedule;
      Lease& lease = leases[are_shared ? 0 : &plan - plans.data()];
      std::byte* memory = lease.data();
      const bool is_sync_free = schedule.wavefronts.empty();
      const Index set_size = is_sync_free ? set_size_of(plan) : 0;
      const Arrays arrays{schedule.slices.data<Slice>(),
                          job.triangle_of(plan),
                          schedule.inner_needs,
                          plan.pattern.row_count,
                          (&plan == plans.data() ? job.b : job.x).from_column(pass.begin),
                          job.x.from_column(pass.begin),
                          !writes_afterwards(plan, job.x, pass.size(), bytes_of<Scalar>),
                          static_cast<int>(pass.size()),
                          packs_shift,
                          reinterpret_cast<Index*>(memory),
                          reinterpret_cast<Unknown*>(memory + counter_bytes)};
      if (!is_sync_free) {
        launch_levels<Team>(exec, arrays, schedule.wavefronts);
      } else if constexpr (Team::may_wait) {
        const Index teams = ceil_div(schedule.slice_count << packs_shift, most_packs);
        if (set_size == 0) {
          set_bytes(exec, memory, bytes_for(plan, packs_shift), 0xff);
        } else if (!std::exchange(lease.is_prepared(), false)) {
          set_bytes(exec, memory, counter_bytes + 2 * set_size * bytes_of<Unknown>, 0xff);
        }
        launch_teams<Team>(solve_label, exec, teams,
                           Kernel{arrays, schedule.slice_count, teams, set_size,
                                  round_up(ceil_div(set_size, teams), Team::lanes)});
        lease.is_prepared() = true;
      }
      if (arrays.writes_x) continue;
      for_each_index("longstride::triangular::write", exec, arrays.size,
                     WriteSolution<Scalar, Count, most_packs>{
                         arrays.unknowns, arrays.counter, set_size, schedule.position_of_row,
                         arrays.x, arrays.columns, packs_shift});
    }
  });
}

}  // namespace longstride::detail::triangular
