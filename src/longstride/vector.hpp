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

template <class Value, class T>
Coefficient lower_coefficient(const T& coefficient) {
  if constexpr (AnyView<T>) {
    return {{}, lower(coefficient)};
  } else {
    return {to_parts(Native<Value>(static_cast<Value>(coefficient))), {}};
  }
}

}  // namespace detail::vector

/// result(j) = the sum of conj(x(i, j)) y(i, j), with the same bits on every run. `x` and `y` have
/// any strides, and `result` has rank 0 for vectors. Once `workspace` has served the shape, the
/// call neither allocates nor waits.
///
/// Throws ShapeError if the extents do not fit, and OverlapError if `result` shares elements with
/// itself, `x` or `y`.
///
///     ls::dot(exec, rho, r, z, workspace);
template <detail::ExecutionSpace Exec, class Result, detail::vector::ColumnsOn<Exec> X,
          detail::vector::ColumnsOn<Exec> Y>
  requires detail::SameElementAndRank<X, Y> &&
           detail::vector::ResultsFor<Result, detail::ElementOf<X>, X, Exec>
void dot(const Exec& exec, const Result& result, const X& x, const Y& y, Workspace& workspace) {
  const detail::ProfilingRegion region("longstride::dot");
  detail::vector::sum_into(exec, detail::lower(result),
                           {detail::vector::element_type_of<X>, detail::lower(x), detail::lower(y)},
                           workspace);
}

/// The dot product of two vectors, for which it waits. It allocates only to grow `workspace`.
template <detail::ExecutionSpace Exec, detail::vector::ColumnsOn<Exec> X,
          detail::vector::ColumnsOn<Exec> Y>
  requires(detail::SameElementAndRank<X, Y> && X::rank() == 1)
[[nodiscard]] detail::ElementOf<X> dot(const Exec& exec, const X& x, const Y& y,
                                       Workspace& workspace) {
  const detail::ProfilingRegion region("longstride::dot");
  return detail::from_parts<detail::Native<detail::ElementOf<X>>>(detail::vector::sum_and_wait(
      exec, {detail::vector::element_type_of<X>, detail::lower(x), detail::lower(y)}, workspace));
}

/// The same, with any memory it needs allocated for the one call.
///
///     const double curvature = ls::dot(exec, p, ap);
template <detail::ExecutionSpace Exec, detail::vector::ColumnsOn<Exec> X,
          detail::vector::ColumnsOn<Exec> Y>
  requires(detail::SameElementAndRank<X, Y> && X::rank() == 1)
[[nodiscard]] detail::ElementOf<X> dot(const Exec& exec, const X& x, const Y& y) {
  Workspace workspace;
  return longstride::dot(exec, x, y, workspace);
}

/// result(j) = the Euclidean norm of column j of `x`, without overflow or underflow on the way.
/// `result` is real. The rest is as in dot().
///
///     ls::norm2(exec, norms, residuals, workspace);
template <detail::ExecutionSpace Exec, class Result, detail::vector::ColumnsOn<Exec> X>
  requires detail::vector::ResultsFor<Result, detail::vector::NormOf<X>, X, Exec>
void norm2(const Exec& exec, const Result& result, const X& x, Workspace& workspace) {
  const detail::ProfilingRegion region("longstride::norm2");
  detail::vector::sum_into(exec, detail::lower(result),
                           {detail::vector::element_type_of<X>, detail::lower(x), {}}, workspace);
}

/// The norm of a vector, for which it waits. It allocates only to grow `workspace`.
template <detail::ExecutionSpace Exec, detail::vector::ColumnsOn<Exec> X>
  requires(X::rank() == 1)
[[nodiscard]] detail::vector::NormOf<X> norm2(const Exec& exec, const X& x, Workspace& workspace) {
  const detail::ProfilingRegion region("longstride::norm2");
  return detail::from_parts<detail::vector::NormOf<X>>(detail::vector::sum_and_wait(
      exec, {detail::vector::element_type_of<X>, detail::lower(x), {}}, workspace));
}

/// The same, with any memory it needs allocated for the one call.
///
///     if (ls::norm2(exec, residual) < tolerance) break;
template <detail::ExecutionSpace Exec, detail::vector::ColumnsOn<Exec> X>
  requires(X::rank() == 1)
[[nodiscard]] detail::vector::NormOf<X> norm2(const Exec& exec, const X& x) {
  Workspace workspace;
  return longstride::norm2(exec, x, workspace);
}

/// y = a x + b y, and does not wait. A term whose coefficient is zero is left out, whatever its
/// vector holds. Each coefficient is a number, a View of rank 0, or one of rank 1 with a value for
/// each column; it may be real for complex vectors. `x` may be `y`.
///
/// Throws ShapeError if the extents do not fit, and OverlapError if `y` shares elements with
/// itself, a coefficient, or in any other way with `x`.
///
///     ls::axpby(exec, 1, z, beta, p);
template <detail::ExecutionSpace Exec, class A, detail::vector::ColumnsOn<Exec> X, class B,
          detail::vector::ColumnsOn<Exec> Y>
  requires detail::WritableView<Y> && detail::SameElementAndRank<X, Y> &&
           detail::vector::CoefficientFor<A, Y, Exec> && detail::vector::CoefficientFor<B, Y, Exec>
void axpby(const Exec& exec, const A& a, const X& x, const B& b, const Y& y) {
  const detail::ProfilingRegion region("longstride::axpby");
  using Value = detail::ElementOf<Y>;
  detail::vector::combine_vectors(exec, detail::vector::element_type_of<Y>,
                                  detail::vector::lower_coefficient<Value>(a), detail::lower(x),
                                  detail::vector::lower_coefficient<Value>(b), detail::lower(y));
}

}  // namespace longstride
