#pragma once

#include <longstride/arch/device_warpgroups.hpp>
#include <longstride/arch/spaces.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/gemm/team/warpgroup/choice.hpp>
#include <longstride/gemm/team/warpgroup/kernel.hpp>

namespace longstride::detail::gemm {

template <class Team, int Which = 0, class Exec>
void launch_warpgroup_shape(const Exec& exec, const Product& product, int which,
                            const SplitK& split) {
  if constexpr (Which + 1 < std::size(warpgroup_shapes)) {
    if (which != Which) return launch_warpgroup_shape<Team, Which + 1>(exec, product, which, split);
  }
  constexpr WarpgroupShape shape = warpgroup_shapes[Which];
  const WarpgroupProduct<Team, shape.side, shape.k, shape.teams_per_processor> kernel(exec, product,
                                                                                      split);
  launch_teams<Team>("longstride::gemm::warpgroup", exec, kernel.teams(), kernel);
}

/// Runs one of warpgroup_shapes, with the closer axis of C along the lanes.
template <class Team, class Exec>
void launch_warpgroups([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Product& product,
                       [[maybe_unused]] int shape, [[maybe_unused]] const SplitK& split) {
  if constexpr (arch::HasWarpgroups<Team>) {
    const bool turns = product.c.rows.is_closer_than(product.c.columns);
    launch_warpgroup_shape<arch::WarpgroupTeam<Team>>(exec, turns ? product.transposed() : product,
                                                      shape, split);
  }
}

#define LONGSTRIDE_WARPGROUP_GEMM(Exec)                                               \
  template void launch_warpgroups<arch::DeviceTeam>(const Exec&, const Product&, int, \
                                                    const SplitK&);
#define LONGSTRIDE_EXTERN_WARPGROUP_GEMM(Exec) extern LONGSTRIDE_WARPGROUP_GEMM(Exec)
LONGSTRIDE_DEVICE(LONGSTRIDE_EXTERN_WARPGROUP_GEMM)

}  // namespace longstride::detail::gemm
