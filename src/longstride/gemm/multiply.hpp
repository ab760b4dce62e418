#pragma once

#include <longstride/core/forms.hpp>
#include <longstride/gemm/checks.hpp>
#include <longstride/gemm/fold.hpp>
#include <longstride/gemm/half_results.hpp>
#include <longstride/gemm/host/batch.hpp>
#include <longstride/gemm/real_products.hpp>
#include <longstride/gemm/team/batch/launch.hpp>
#include <longstride/gemm/team/gemm.hpp>
#include <longstride/gemm/team/warpgroup/launch.hpp>

namespace longstride::detail::gemm {

template <class Scalar, class Exec>
void multiply_on_host(const Exec& exec, const Product& product, const SharedPool& pool) {
  const KokkosHostExecutor<Exec> host(exec);
  const arch::InstructionSet set = arch::best_instruction_set();
  const auto panels_for = [&](const auto& plan) {
    return borrow(pool, "longstride::gemm::panels", exec, plan.panel_bytes());
  };
  if (product.count() > 1) {
    const HostBatch batch(product, host, set);
    if (batch.is_balanced()) return batch.run(panels_for(batch).data());
  }
  for (Index which = 0; which < product.count(); ++which) {
    const HostGemm plan(product.single(which), host, set);
    const Lease panels = panels_for(plan);
    multiply_split<HostForm, Scalar>(exec, plan.product(), plan.splits(), pool,
                                     [&](const Product& target, const SplitK& split) {
                                       plan.run(target, split, panels.data());
                                     });
  }
}

/// C = beta C.
template <class Scalar, class Sum = Scalar, class Exec>
void scale_result(const Exec& exec, const Product& product) {
  if (product.beta.real == 1 && product.beta.imaginary == 0) return;
  for_each_index("longstride::gemm::scale", exec, product.c.size(),
                 ScaleElements<Scalar, Sum>{Update<Scalar, Sum>(product), ElementOrder(product.c)});
}

/// Returns false, and does nothing, if other kernels must take the product or should.
template <class Form, class Exec>
bool multiply_in_warpgroups([[maybe_unused]] const Exec& exec,
                            [[maybe_unused]] const Product& product,
                            [[maybe_unused]] const SharedPool& pool) {
  if constexpr (arch::HasWarpgroups<Form>) {
    if (!arch::WarpgroupTeam<Form>::runs_on(exec)) return false;
    const auto choice = choose_warpgroups(product, Form::processors(exec));
    if (!choice) return false;
    const auto run = [&](const WarpgroupLaunch& launch) {
      multiply_split<Form, float>(exec, launch.product, launch.splits, pool,
                                  [&](const Product& target, const SplitK& split) {
                                    launch_warpgroups<Form>(exec, target, launch.shape, split);
                                  });
    };
    // Of two launches only the rest takes memory, and a MemoryError must come before C changes.
    if (choice->rest) run(*choice->rest);
    run(choice->bulk);
    return true;
  } else {
    return false;
  }
}

template <class Team, class Scalar, class Exec>
void multiply_on_device(const Exec& exec, const Product& product, const SharedPool& pool) {
  if (multiply_in_warpgroups<Team>(exec, product, pool)) return;
  const Device device = gemm_device<Team>(exec);
  const std::optional<BatchPlan> batch = plan_batch(product, batch_device<Team>(exec));
  if (batch && suits_only_batch_kernels(product))
    return multiply_batch<Team>(exec, product, *batch);
  const Choice whole = choose_kernel(product, device);
  if (batch && batch->nanoseconds < whole.nanoseconds)
    return multiply_batch<Team>(exec, product, *batch);
  const std::optional<Choice> real = choose_real_products(product, device, whole.nanoseconds);
  if (!real) return multiply_in_teams<Team>(exec, product, whole, pool);
  // A MemoryError must come before C changes.
  if (real->splits > 1) {
    borrow(pool, partial_sums_label, exec,
           real->splits * product.c.size() * bytes_of<RealOf<Scalar>>);
  }
  scale_result<Scalar>(exec, product);
  RealProducts(product).for_each(
      [&](const Product& part) { multiply_in_teams<Team>(exec, part, *real, pool); });
}

template <class Form, class Scalar, class Exec>
void multiply(const Exec& exec, const Product& product, const SharedPool& pool) {
  if constexpr (TeamForm<Form>) {
    multiply_on_device<Form, Scalar>(exec, folded(product), pool);
  } else {
    multiply_on_host<Scalar>(exec, folded(product), pool);
  }
}

template <class Form, class Exec>
void multiply_into_half(const Exec& exec, const Product& product, Aliasing aliasing,
                        const SharedPool& pool) {
  if (aliasing == Aliasing::none && multiply_in_warpgroups<Form>(exec, folded(product), pool))
    return;
  // One block of C might overwrite what the next reads.
  const Index most = aliasing == Aliasing::undecided ? largest_index : tuning::most_unrounded_sums;
  multiply_and_round(exec, product, most, pool,
                     [&](const Product& sums) { multiply<Form, float>(exec, sums, pool); });
}

template <class Form, class Exec>
void check_and_multiply(const Exec& exec, const Parts& alpha, const SelectedOperand& a,
                        const SelectedOperand& b, const Parts& beta, const SelectedOperand& c,
                        const SharedPool& pool) {
  check_shapes(a, b, c);
  const Aliasing aliasing = check_aliasing(a, b, c);
  const Product product{a.operand, b.operand, c.operand,
                        alpha,     beta,      aliasing == Aliasing::in_place};
  const bool only_scales = product.k() == 0 || is_zero(alpha);
  if (product.m() == 0 || product.n() == 0 || product.count() == 0) return;

  if (is_half_type(product.c.type)) {
    if (!only_scales) return multiply_into_half<Form>(exec, product, aliasing, pool);
    return with_half(product.c.type,
                     [&]<class Stored>(Stored) { scale_result<Stored, float>(exec, product); });
  }
  with_scalar(product.c.type, [&]<class Scalar>(Scalar) {
    if (only_scales) {
      scale_result<Scalar>(exec, product);
    } else if (aliasing == Aliasing::undecided) {
      multiply_by_split_k<Form, Scalar>(exec, product, 1, pool,
                                        [&](const Product& temporary, const SplitK&) {
                                          multiply<Form, Scalar>(exec, temporary, pool);
                                        });
    } else {
      multiply<Form, Scalar>(exec, product, pool);
    }
  });
}

}  // namespace longstride::detail::gemm
