#pragma once

#include <longstride/core/forms.hpp>
#include <longstride/gemm/checks.hpp>
#include <longstride/gemm/host/gemm.hpp>
#include <longstride/gemm/team/gemm.hpp>
#include <longstride/workspace.hpp>

namespace longstride::detail {

template <class Form, class Scalar>
struct SumIn {
  using type = SumOn<Form, Scalar>;
};

template <class Scalar>
struct SumIn<HostForm, Scalar> {
  using type = Wide<Scalar>;
};

template <class Scalar, class Exec>
void multiply_on_host(const Exec& exec, arch::InstructionSet set, const Product& product,
                      GemmBuffers& buffers) {
  const KokkosHostExecutor<Exec> host(exec);
  const HostGemm plan(product, host, set);
  std::byte* panels = reserve(buffers.panels, "longstride::gemm::panels", exec, plan.panel_bytes());
  multiply_split<Scalar, Wide<Scalar>>(
      exec, plan.product(), plan.parts(), buffers.partial_sums,
      [&](const Product& target, const DepthSplit& split) { plan.run(target, split, panels); });
}

template <class Form, class Scalar, class Exec>
void multiply(const Exec& exec, const Product& product, GemmBuffers& buffers) {
  if constexpr (TeamForm<Form>) {
    TeamGemm<Form, Scalar, Exec>(exec, buffers.partial_sums)(product);
  } else {
    multiply_on_host<Scalar>(exec, arch::best_instruction_set(), product, buffers);
  }
}

template <class Form, class Exec>
void check_and_multiply(const Exec& exec, const Parts& alpha, const SelectedOperand& a,
                        const SelectedOperand& b, const Parts& beta, const SelectedOperand& c,
                        Workspace& workspace) {
  check_shapes(a, b, c);
  const Aliasing aliasing = check_aliasing(a, b, c);
  const Product product{a.operand, b.operand, c.operand,
                        alpha,     beta,      aliasing == Aliasing::in_place};
  const bool only_scales = product.k() == 0 || is_zero(alpha);
  if (product.m() == 0 || product.n() == 0) return;
  if (only_scales && beta.real == 1 && beta.imaginary == 0) return;
  GemmBuffers& buffers = workspace.buffers_in(home_of(exec));

  with_scalar(product.c.type, [&]<class Scalar>(Scalar) {
    using Sum = typename SumIn<Form, Scalar>::type;
    if (only_scales) {
      for_each_element("longstride::gemm::scale", exec, product.c,
                       ScaleElement<Scalar, Sum>{Update<Scalar, Sum>(product)});
    } else if (aliasing == Aliasing::undecided) {
      multiply_in_parts<Scalar, Sum>(exec, product, 1, buffers.result,
                                     [&](const Product& temporary, const DepthSplit&) {
                                       multiply<Form, Scalar>(exec, temporary, buffers);
                                     });
    } else {
      multiply<Form, Scalar>(exec, product, buffers);
    }
  });
}

}  // namespace longstride::detail
