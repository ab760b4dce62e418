#pragma once

#include <optional>

#include <longstride/gemm.hpp>
#include <longstride/gemm/team/batch/plan.hpp>
#include <longstride/gemm/team/choice.hpp>
#include "support/forms.hpp"

namespace longstride::tests {

using Multiply = void (*)(const checks::Exec&, const detail::Parts& alpha,
                          const detail::gemm::SelectedOperand& a,
                          const detail::gemm::SelectedOperand& b, const detail::Parts& beta,
                          const detail::gemm::SelectedOperand& c, const detail::SharedPool&);

Multiply gemm_in(Form form);

struct BatchRunner {
  bool has_mma;
  void (*run)(const checks::Exec&, const detail::gemm::Product&, const detail::gemm::BatchPlan&);
};

std::optional<BatchRunner> batch_teams_in(Form form);

/// Runs the kernel that it is told to.
struct TeamRunner {
  detail::gemm::Device device;
  void (*run)(const checks::Exec&, const detail::gemm::Product&, const detail::gemm::Choice&,
              const detail::SharedPool&);
};

std::optional<TeamRunner> teams_in(Form form);

/// Runs one of warpgroup_shapes, with k in so many parts.
using WarpgroupRunner = void (*)(const checks::Exec&, const detail::gemm::Product&, int shape,
                                 Index splits);

/// Null for a form without warpgroups.
WarpgroupRunner warpgroups_in(Form form);

}  // namespace longstride::tests
