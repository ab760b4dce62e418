#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/complex_exp.hpp>
#include <longstride/core/lower.hpp>
#include <longstride/core/native.hpp>
#include <longstride/core/region.hpp>
#include <longstride/errors.hpp>

namespace longstride {
namespace detail::exp {

template <class Real, class Exec>
void exp_of_array(const Exec& exec, const Array& output, const Array& input);

template <class T>
concept ComplexView =
    AnyView<T> && Computable<Native<ElementOf<T>>> && is_complex<Native<ElementOf<T>>>;

struct Exp {
  template <ExecutionSpace Exec, WritableView Output, ComplexView Input>
    requires SameElementAndRank<Output, Input> && UsableOn<Output, Exec> && UsableOn<Input, Exec>
  void operator()(const Exec& exec, const Output& y, const Input& x) const {
    const ProfilingRegion region("longstride::exp");
    exp_of_array<typename ElementOf<Input>::value_type>(exec, lower(y), lower(x));
  }
};

}  // namespace detail::exp

/// exp(exec, y, x) sets y = exp(x) element by element, and does not wait.
///
/// `x` and `y` are complex Views of one precision and the same extents, with any strides. `y` may
/// be `x`. Throws ShapeError if the extents differ, and OverlapError if the Views share elements in
/// any other way.
///
///     ls::exp(exec, phases, phases);
inline constexpr detail::exp::Exp exp;

}  // namespace longstride
