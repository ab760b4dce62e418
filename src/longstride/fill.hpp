#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/copy/choose.hpp>
#include <longstride/core/region.hpp>
#include <longstride/errors.hpp>

namespace longstride {
namespace detail::copy {

template <class Output>
concept FillableView =
    WritableView<InnerView<Output>> && CopyableFrom<InnerElement<Output>, InnerElement<Output>>;

struct Fill {
  template <ExecutionSpace Exec, FillableView View>
    requires ReachableFrom<View, Exec>
  void operator()(const Exec& exec, const View& view, const InnerElement<View>& value) const {
    const ProfilingRegion region("longstride::fill");
    fill_elements(exec, elements_of(view), value);
  }
};

}  // namespace detail::copy

/// fill(exec, view, value) assigns `value` to every element of `view`, and does not wait.
///
/// `view` is a View, DynRankView or OffsetView of any rank and strides, in memory that `exec` can
/// reach. An unallocated one is left alone. Only an element's own assignment can throw.
///
///     ls::fill(exec, Kokkos::subview(a, Kokkos::ALL, 3), 0.5);
inline constexpr detail::copy::Fill fill;

}  // namespace longstride
