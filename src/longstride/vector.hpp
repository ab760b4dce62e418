#pragma once

// Dot products, norms and linear combinations: of Views of rank 1, and column by column on rank 2.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/core/native.hpp>
#include <longstride/core/region.hpp>
#include <longstride/errors.hpp>
#include <longstride/vector/calls.hpp>
#include <longstride/workspace.hpp>

namespace longstride {
namespace detail::vector {

template <class View, class Exec>
concept ColumnsOn = AnyView<View> && (View::rank() == 1 || View::rank() == 2) &&
                    Computable<Native<ElementOf<View>>> && UsableOn<View, Exec>;

template <class View>
using NormOf = RealOf<Native<ElementOf<View>>>;

/// A View with a Value for each column of X.
template <class View, class Value, class X, class Exec>
concept ResultsFor =
    WritableView<View> && std::is_same_v<Native<ElementOf<View>>, Native<Value>> &&
    (View::rank() == 1 || (View::rank() == 0 && X::rank() == 1)) && UsableOn<View, Exec>;

/// A number, or a View like the result of dot() or norm2() for Y.
template <class T, class Y, class Exec>
concept CoefficientFor = (!AnyView<T> && std::is_convertible_v<T, ElementOf<Y>>) ||
                         (AnyView<T> && T::rank() <= 1 && UsableOn<T, Exec> &&
                          (std::is_same_v<Native<ElementOf<T>>, Native<ElementOf<Y>>> ||
                           std::is_same_v<ElementOf<T>, NormOf<Y>>));

template <class View>
inline constexpr ScalarType element_type_of = scalar_type_of<Native<ElementOf<View>>>;

template <class X, class Y>
concept NoWiderThan = FitsIn<Native<ElementOf<X>>, Native<ElementOf<Y>>>;

/// The narrowest type that holds the elements of both.
template <class X, class Y>
using DotOf = std::conditional_t<
    NoWiderThan<Y, X>, ElementOf<X>,
    std::conditional_t<NoWiderThan<X, Y>, ElementOf<Y>,
                       WideLike<std::conditional_t<is_complex<Native<ElementOf<X>>>, ElementOf<X>,
                                                   ElementOf<Y>>>>>;

template <class X, class Y>
SumOperands lower_dot(const X& x, const Y& y) {
  return {scalar_type_of<Native<DotOf<X, Y>>>, lower(x), lower(y), element_type_of<X>,
          element_type_of<Y>};
}

template <class X>
SumOperands lower_norm(const X& x) {
  return {element_type_of<X>, lower(x), {}};
}

inline const char* region_of(const SumOperands& operands) {
  return operands.y ? "longstride::dot" : "longstride::norm2";
}

template <class Exec, class Result>
void leave_sum(const Exec& exec, const Result& result, const SumOperands& operands,
               const SharedPool& pool) {
  const ProfilingRegion region(region_of(operands));
  sum_into(exec, lower(result), operands, pool);
}

template <class Value, class Exec>
Value return_sum(const Exec& exec, const SumOperands& operands, const SharedPool& pool) {
  const ProfilingRegion region(region_of(operands));
  return from_parts<Native<Value>>(sum_and_wait(exec, operands, pool));
}

template <class Value, class T>
Coefficient lower_coefficient(const T& coefficient) {
  if constexpr (AnyView<T>) {
    return {{}, lower(coefficient)};
  } else {
    return {to_parts(Native<Value>(static_cast<Value>(coefficient))), {}};
  }
}

}  // namespace detail::vector

/// The sum of conj(x(i)) y(i), for which it waits. It has the same bits on every run. `x` and `y`
/// have any strides, and may differ in type; the result has the narrowest that holds both.
/// Throws ShapeError if their extents differ.
///
///     const double curvature = ls::dot(exec, p, ap);
template <detail::ExecutionSpace Exec, detail::vector::ColumnsOn<Exec> X,
          detail::vector::ColumnsOn<Exec> Y>
  requires(X::rank() == 1 && Y::rank() == 1)
[[nodiscard]] detail::vector::DotOf<X, Y> dot(const Exec& exec, const X& x, const Y& y) {
  return detail::vector::return_sum<detail::vector::DotOf<X, Y>>(
      exec, detail::vector::lower_dot(x, y), detail::library_pool());
}

/// The same with working memory from `workspace`.
template <detail::ExecutionSpace Exec, detail::vector::ColumnsOn<Exec> X,
          detail::vector::ColumnsOn<Exec> Y>
  requires(X::rank() == 1 && Y::rank() == 1)
[[nodiscard]] detail::vector::DotOf<X, Y> dot(const Exec& exec, const X& x, const Y& y,
                                              Workspace& workspace) {
  return detail::vector::return_sum<detail::vector::DotOf<X, Y>>(
      exec, detail::vector::lower_dot(x, y), workspace.pool());
}

/// result(j) = the dot product of column j of `x` and of `y`, with no wait. For vectors, `result`
/// may have rank 0.
///
/// Throws ShapeError if the extents do not fit, and OverlapError if `result` shares elements with
/// itself, `x` or `y`.
///
///     ls::dot(exec, rho, r, z);
template <detail::ExecutionSpace Exec, class Result, detail::vector::ColumnsOn<Exec> X,
          detail::vector::ColumnsOn<Exec> Y>
  requires(X::rank() == Y::rank() &&
           detail::vector::ResultsFor<Result, detail::vector::DotOf<X, Y>, X, Exec>)
void dot(const Exec& exec, const Result& result, const X& x, const Y& y) {
  detail::vector::leave_sum(exec, result, detail::vector::lower_dot(x, y), detail::library_pool());
}

/// The same with working memory from `workspace`.
template <detail::ExecutionSpace Exec, class Result, detail::vector::ColumnsOn<Exec> X,
          detail::vector::ColumnsOn<Exec> Y>
  requires(X::rank() == Y::rank() &&
           detail::vector::ResultsFor<Result, detail::vector::DotOf<X, Y>, X, Exec>)
void dot(const Exec& exec, const Result& result, const X& x, const Y& y, Workspace& workspace) {
  detail::vector::leave_sum(exec, result, detail::vector::lower_dot(x, y), workspace.pool());
}

/// The Euclidean norm of a vector, without overflow or underflow on the way. It waits for that.
///
///     if (ls::norm2(exec, residual) < tolerance) break;
template <detail::ExecutionSpace Exec, detail::vector::ColumnsOn<Exec> X>
  requires(X::rank() == 1)
[[nodiscard]] detail::vector::NormOf<X> norm2(const Exec& exec, const X& x) {
  return detail::vector::return_sum<detail::vector::NormOf<X>>(exec, detail::vector::lower_norm(x),
                                                               detail::library_pool());
}

/// The same with working memory from `workspace`.
template <detail::ExecutionSpace Exec, detail::vector::ColumnsOn<Exec> X>
  requires(X::rank() == 1)
[[nodiscard]] detail::vector::NormOf<X> norm2(const Exec& exec, const X& x, Workspace& workspace) {
  return detail::vector::return_sum<detail::vector::NormOf<X>>(exec, detail::vector::lower_norm(x),
                                                               workspace.pool());
}

/// result(j) = the norm of column j of `x`, with no wait. `result` is real. The rest is as in
/// dot().
///
///     ls::norm2(exec, norms, residuals);
template <detail::ExecutionSpace Exec, class Result, detail::vector::ColumnsOn<Exec> X>
  requires detail::vector::ResultsFor<Result, detail::vector::NormOf<X>, X, Exec>
void norm2(const Exec& exec, const Result& result, const X& x) {
  detail::vector::leave_sum(exec, result, detail::vector::lower_norm(x), detail::library_pool());
}

/// The same with working memory from `workspace`.
template <detail::ExecutionSpace Exec, class Result, detail::vector::ColumnsOn<Exec> X>
  requires detail::vector::ResultsFor<Result, detail::vector::NormOf<X>, X, Exec>
void norm2(const Exec& exec, const Result& result, const X& x, Workspace& workspace) {
  detail::vector::leave_sum(exec, result, detail::vector::lower_norm(x), workspace.pool());
}

/// y = a x + b y, and does not wait. A term whose coefficient is zero is left out, whatever its
/// vector holds. Each coefficient is a number, a View of rank 0, or one of rank 1 with a value for
/// each column; it may be real for complex vectors. `x` may be `y`, or have a narrower type.
///
/// Throws ShapeError if the extents do not fit, and OverlapError if `y` shares elements with
/// itself, a coefficient, or in any other way with `x`.
///
///     ls::axpby(exec, 1, z, beta, p);
template <detail::ExecutionSpace Exec, class A, detail::vector::ColumnsOn<Exec> X, class B,
          detail::vector::ColumnsOn<Exec> Y>
  requires detail::WritableView<Y> &&
           (X::rank() == Y::rank()) && detail::vector::NoWiderThan<X, Y> &&
           detail::vector::CoefficientFor<A, Y, Exec> && detail::vector::CoefficientFor<B, Y, Exec>
void axpby(const Exec& exec, const A& a, const X& x, const B& b, const Y& y) {
  const detail::ProfilingRegion region("longstride::axpby");
  using Value = detail::ElementOf<Y>;
  detail::vector::combine_vectors(
      exec, {detail::vector::element_type_of<Y>, detail::vector::lower_coefficient<Value>(a),
             detail::lower(x), detail::vector::lower_coefficient<Value>(b), detail::lower(y),
             detail::vector::element_type_of<X>});
}

}  // namespace longstride
