#pragma once

// The launches of a solve on teams.

#include <longstride/elementwise/bytes.hpp>
#include <longstride/loops.hpp>
#include <longstride/triangular/team/slice_solve.hpp>
#include <longstride/triangular/team/write_solution.hpp>

namespace longstride::detail {

template <class Team, bool OneLevel, class Exec, class Scalar, class Stored, int Count>
void launch_slices(const Exec& exec, const SolveArrays<Scalar, Stored, Count>& arrays, Span run) {
  using Kernel = SliceSolve<Team, Scalar, Stored, Count, OneLevel>;
  if (run.size() == 0) return;
  const int slices_per_team = Kernel::threads / Team::lanes >> arrays.packs_shift;
  launch_teams<Team>("longstride::triangular::solve", exec,
                     Team::may_wait || OneLevel ? ceil_div(run.size(), slices_per_team) : 1,
                     Kernel{arrays, run, slices_per_team});
}

/// A launch for each wide level, and one team for each run of narrow ones.
template <class Team, class Exec, class Arrays>
void launch_levels(const Exec& exec, const Arrays& arrays, const std::vector<Index>& level_starts) {
  // A launch costs about as much as one and a half rounds of a team.
  const Index widest_narrow = Index{3} * Team::largest_team / Team::lanes / 2 >> arrays.packs_shift;
  Index done = 0;
  for (std::size_t level = 0; level + 1 < level_starts.size(); ++level) {
    const Span slices{level_starts[level], level_starts[level + 1]};
    if (slices.size() <= widest_narrow) continue;
    launch_slices<Team, false>(exec, arrays, {done, slices.begin});
    launch_slices<Team, true>(exec, arrays, slices);
    done = slices.end;
  }
  launch_slices<Team, false>(exec, arrays, {done, level_starts.back()});
}

/// Solves for up to eight packs of columns at a time, which bounds the memory for the unknowns.
template <class Team, class Scalar, class Stored, int Count, class Exec>
void solve_on_teams(const Exec& exec, TriangularPlan& plan, const Vectors& b, const Vectors& x,
                    Index columns) {
  using Kernel = SliceSolve<Team, Scalar, Stored, Count>;
  constexpr Index counter_bytes = 128;
  for_each_tile({0, columns}, Index{Count} << Kernel::warps_shift, [&](Span pass) {
    const int packs_shift = arch::ceil_log2(ceil_div(pass.size(), Count));
    const Index bytes = counter_bytes + (plan.pattern.row_count << packs_shift) *
                                            bytes_of<typename Kernel::Unknown>;
    std::byte* memory = reserve(plan.unknowns, "longstride::triangular::unknowns", exec, bytes);
    const SolveArrays<Scalar, Stored, Count> arrays{
        plan.slices.data<Slice>(),
        plan.entries.arrays(),
        plan.row_at_position.array,
        plan.values.data<Stored>(),
        plan.options.diagonal == Diagonal::unit,
        b.from_column(pass.begin),
        x.from_column(pass.begin),
        !writes_afterwards(plan, x, pass.size(), bytes_of<Scalar>),
        static_cast<int>(pass.size()),
        packs_shift,
        reinterpret_cast<Index*>(memory),
        reinterpret_cast<typename Kernel::Unknown*>(memory + counter_bytes)};
    if constexpr (Team::may_wait) {
      set_bytes(exec, memory, bytes, 0xff);
      launch_slices<Team, false>(exec, arrays, {0, plan.slice_count});
    } else {
      launch_levels<Team>(exec, arrays, plan.level_starts);
    }
    if (arrays.writes_x) return;
    for_each_index(
        "longstride::triangular::write", exec, plan.pattern.row_count,
        WriteSolution<Scalar, Count, 1 << Kernel::warps_shift>{
            arrays.unknowns, plan.position_of_row.array, arrays.x, arrays.columns, packs_shift});
  });
}

}  // namespace longstride::detail
