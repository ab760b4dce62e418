#pragma once

// Launches the kernel that plan_batch() names.

#include <longstride/core/forms.hpp>
#include <longstride/core/teams.hpp>
#include <longstride/gemm/team/batch/plan.hpp>
#include <longstride/gemm/team/batch/product.hpp>

namespace longstride::detail::gemm {

template <class Team>
inline constexpr bool has_batch_mma = Team::has_double_mma && Team::lanes == batch_mma_lanes;

template <class Team, class Exec>
BatchDevice batch_device(const Exec& exec) {
  return {Team::processors(exec), has_batch_mma<Team>};
}

template <class Team, class Scalar, int Which = 0, class Exec>
void launch_batch(const Exec& exec, const Product& product, const BatchPlan& plan) {
  constexpr auto kernels = batch_kernels(scalar_type_of<Scalar>, has_batch_mma<Team>);
  if constexpr (Which + 1 < kernels.size()) {
    if (plan.kernel != Which) return launch_batch<Team, Scalar, Which + 1>(exec, product, plan);
  }
  constexpr BatchShape shape = kernels[Which];
  using Sums = std::conditional_t<shape.uses_mma, WarpSums<Team, Scalar, shape.rows, shape.columns>,
                                  ThreadSums<Team, Scalar, shape.rows, shape.columns>>;
  const BatchProduct<Team, Scalar, Sums, shape.teams_per_processor, shape.scratch_bytes()> kernel(
      product, plan.block, BatchLayout(product, shape, plan.block));
  launch_teams<Team>("longstride::gemm::batch", exec, kernel.teams(), kernel);
}

template <class Team, class Exec>
void multiply_batch(const Exec& exec, const Product& product, const BatchPlan& plan) {
  with_scalar(product.c.type, [&]<class Scalar>(Scalar) {
    launch_batch<Team, Scalar>(exec, plan.transposed ? product.transposed() : product, plan);
  });
}

#define LONGSTRIDE_TEAM_BATCH(Exec) \
  template void multiply_batch<arch::DeviceTeam>(const Exec&, const Product&, const BatchPlan&);
#define LONGSTRIDE_EXTERN_TEAM_BATCH(Exec) extern LONGSTRIDE_TEAM_BATCH(Exec)
LONGSTRIDE_DEVICE(LONGSTRIDE_EXTERN_TEAM_BATCH)

}  // namespace longstride::detail::gemm
