#pragma once

#include <Kokkos_Core.hpp>

#include <longstride/base/scalar.hpp>
#include <longstride/complex_exp.hpp>
#include <longstride/core/lower.hpp>
#include <longstride/errors.hpp>

namespace longstride {
namespace detail {

template <class Real, class Exec>
void exp_of_array(const Exec& exec, const Array& output, const Array& input);

template <class T>
concept ComplexView = AnyView<T> && Computable<ElementOf<T>> && is_complex<ElementOf<T>>;

template <class A, class B>
concept SameElementAndRank = std::is_same_v<ElementOf<A>, ElementOf<B>> && A::rank() == B::rank();

struct Exp {
  template <ExecutionSpace Exec, WritableView Output, ComplexView Input>
    requires SameElementAndRank<Output, Input> && ReachableFrom<Output, Exec> &&
             ReachableFrom<Input, Exec>
  void operator()(const Exec& exec, const Output& y, const Input& x) const {
    exp_of_array<typename ElementOf<Input>::value_type>(exec, lower(y), lower(x));
  }
};

}  // namespace detail

/// exp(exec, y, x) sets y = exp(x) element by element, for complex Views. y may be x.
inline constexpr detail::Exp exp;

}  // namespace longstride
