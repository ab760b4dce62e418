#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/errors.hpp>
#include <longstride/gemm/checks.hpp>
#include <longstride/operands.hpp>
#include <longstride/workspace.hpp>

namespace longstride {
namespace detail::gemm {

template <class Exec>
void checked_gemm(const Exec& exec, const Parts& alpha, const SelectedOperand& a,
                  const SelectedOperand& b, const Parts& beta, const SelectedOperand& c,
                  const SharedPool& pool);

/// Neither half type holds the other.
template <class Input, class Scalar>
concept WidensTo = std::is_same_v<Native<typename Input::value_type>, Scalar> ||
                   (Computable<Scalar> && FitsIn<Native<typename Input::value_type>, Scalar>);

/// A float, or a number of a half type, which Kokkos converts to one only explicitly.
template <class Narrow>
struct FloatOr {
  FloatOr(float given) : value(given) {}
  FloatOr(Narrow given) : value(static_cast<float>(given)) {}
  explicit operator float() const { return value; }
  float value;
};

/// The type of alpha and beta.
template <class C, class Value = typename C::value_type>
using CoefficientOf = std::conditional_t<Computable<Native<Value>>, Value, FloatOr<Value>>;

/// A batch cannot be multiplied into one matrix.
template <class Input, class C>
concept BatchedOnlyWith = !decltype(as_operand(std::declval<Input>()))::is_batch ||
                          decltype(as_operand(std::declval<C>()))::is_batch;

template <class Exec, class A, class B, class C, class Scalar = Native<typename C::value_type>>
concept GemmArguments =
    !std::is_const_v<typename C::value_type> && Storable<Scalar> && WidensTo<A, Scalar> &&
    WidensTo<B, Scalar> && UsableOn<A, Exec> && UsableOn<B, Exec> && UsableOn<C, Exec> &&
    BatchedOnlyWith<A, C> && BatchedOnlyWith<B, C>;

template <class Exec, class A, class B, class C>
void lower_and_multiply(const Exec& exec, const CoefficientOf<C>& alpha, const A& a, const B& b,
                        const CoefficientOf<C>& beta, const C& c, const SharedPool& pool) {
  const ProfilingRegion region("longstride::gemm");
  using Stored = Native<typename C::value_type>;
  using Scalar = std::conditional_t<Computable<Stored>, Stored, float>;
  const Parts alpha_parts = to_parts(Scalar(alpha));
  const auto left = as_operand(a);
  const auto right = as_operand(b);
  const auto result = as_operand(c);
  check_memory(home_of(exec), alpha_parts, left.selected, right.selected, result.selected);
  checked_gemm(exec, alpha_parts, left.selected, right.selected, to_parts(Scalar(beta)),
               result.selected, pool);
}

}  // namespace detail::gemm

/// C = alpha A B + beta C. With beta = 0, C is not read.
///
/// Each matrix is a View of rank 1 or 2 with any strides, or an adaptor from operands.hpp. A and B
/// may have narrower types than C. For a C of a half type, alpha, beta and the sums are floats, and
/// each element is rounded once. The call does not wait.
///
/// If C has rank 3, its first index counts the products of a batch. A and B then have rank 3 too,
/// or are shared by all products.
///
/// Throws ShapeError if the extents or the batch counts do not fit, OverlapError if C shares
/// elements with itself, A or B (unless it is A, with at most 64 columns), MemoryError if its
/// working memory does not fit, and Error if a Selection belongs to another device.
///
///     ls::gemm(exec, 1, ls::transposed(q), q, 0, gram);
template <detail::ExecutionSpace Exec, detail::gemm::DenseOperand A, detail::gemm::DenseOperand B,
          detail::gemm::DenseOperand C>
  requires detail::gemm::GemmArguments<Exec, A, B, C>
void gemm(const Exec& exec, const detail::gemm::CoefficientOf<C>& alpha, const A& a, const B& b,
          const detail::gemm::CoefficientOf<C>& beta, const C& c) {
  detail::gemm::lower_and_multiply(exec, alpha, a, b, beta, c, detail::library_pool());
}

/// The same with working memory from `workspace`.
template <detail::ExecutionSpace Exec, detail::gemm::DenseOperand A, detail::gemm::DenseOperand B,
          detail::gemm::DenseOperand C>
  requires detail::gemm::GemmArguments<Exec, A, B, C>
void gemm(const Exec& exec, const detail::gemm::CoefficientOf<C>& alpha, const A& a, const B& b,
          const detail::gemm::CoefficientOf<C>& beta, const C& c, Workspace& workspace) {
  detail::gemm::lower_and_multiply(exec, alpha, a, b, beta, c, workspace.pool());
}

}  // namespace longstride
