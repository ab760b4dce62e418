#pragma once

// Runs a kernel for teams through a Kokkos team policy, on any back end.

#include <Kokkos_Core.hpp>

#include <longstride/arch/first_launch.hpp>
#include <longstride/arch/teams.hpp>

namespace longstride::arch {

/// Without this hint, a functor of 512 bytes may go through constant memory, and wait there for the
/// kernels of other instances.
using ByArgument = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;

template <class Team, class Kernel>
struct TeamKernel {
  Kernel kernel;
  Index first_team;

  template <class Member>
  KOKKOS_FUNCTION void operator()([[maybe_unused]] const Member& member) const {
    KOKKOS_IF_ON_DEVICE(
        (kernel(Team(member, first_team + member.league_rank(),
                     member.team_shmem().get_shmem_aligned(0, scratch_alignment)));))
  }
};

/// A team is Kernel::threads / `vector_length` of Kokkos' threads, each with `vector_length` lanes.
template <class Team, class Bounds, class Kernel>
void launch_policy(const char* label, const typename Team::Exec& exec, Index first_team, int teams,
                   int vector_length, const Kernel& kernel) {
  Kokkos::TeamPolicy<typename Team::Exec, Bounds, Kokkos::IndexType<Index>, ByArgument> policy(
      exec, teams, Kernel::threads / vector_length, vector_length);
  policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes + scratch_alignment));
  guard_first_launch(Team::device(exec), [&] {
    Kokkos::parallel_for(label, policy, TeamKernel<Team, Kernel>{kernel, first_team});
  });
}

}  // namespace longstride::arch
