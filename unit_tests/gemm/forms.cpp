#include "gemm/forms.hpp"

#include <longstride/gemm/multiply.hpp>
#include "support/emulated_warpgroups.hpp"

namespace longstride::tests {
namespace {

template <class Team>
void run_warpgroups(const checks::Exec& exec, const detail::gemm::Product& product, int shape,
                    Index splits) {
  detail::gemm::multiply_split<Team, float>(
      exec, product, splits, Workspace().pool(), [&](const auto& target, const auto& split) {
        detail::gemm::launch_warpgroups<Team>(exec, target, shape, split);
      });
}

}  // namespace

Multiply gemm_in(Form form) {
  if (form == Form::native) return detail::gemm::checked_gemm<checks::Exec>;
  return with_emulated_team<Multiply>(form, []<class F>(std::type_identity<F>) {
    return &detail::gemm::check_and_multiply<F, checks::Exec>;
  });
}

std::optional<BatchRunner> batch_teams_in(Form form) {
  const auto runner_of = []<class F>(std::type_identity<F>) -> std::optional<BatchRunner> {
    if constexpr (detail::TeamForm<F>) {
      return BatchRunner{detail::gemm::has_batch_mma<F>,
                         detail::gemm::multiply_batch<F, checks::Exec>};
    } else {
      return {};
    }
  };
  if (form == Form::native) return runner_of(std::type_identity<detail::FormOf<checks::Exec>>());
  return with_emulated_team<std::optional<BatchRunner>>(form, runner_of);
}

std::optional<TeamRunner> teams_in(Form form) {
  const auto runner_of = []<class F>(std::type_identity<F>) -> std::optional<TeamRunner> {
    if constexpr (detail::TeamForm<F>) {
      return TeamRunner{detail::gemm::gemm_device<F>(checks::Exec()),
                        detail::gemm::multiply_in_teams<F, checks::Exec>};
    } else {
      return {};
    }
  };
  if (form == Form::native) return runner_of(std::type_identity<detail::FormOf<checks::Exec>>());
  return with_emulated_team<std::optional<TeamRunner>>(form, runner_of);
}

WarpgroupRunner warpgroups_in(Form form) {
  const auto runner_of = []<class F>(std::type_identity<F>) -> WarpgroupRunner {
    if constexpr (arch::HasWarpgroups<F>) {
      if (arch::WarpgroupTeam<F>::runs_on(checks::Exec())) return run_warpgroups<F>;
    }
    return nullptr;
  };
  if (form == Form::native) return runner_of(std::type_identity<detail::FormOf<checks::Exec>>());
  return with_emulated_team<WarpgroupRunner>(form, runner_of);
}

}  // namespace longstride::tests
