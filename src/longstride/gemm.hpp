#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/errors.hpp>
#include <longstride/operands.hpp>
#include <longstride/workspace.hpp>

namespace longstride {
namespace detail {

template <class Exec>
void checked_gemm(const Exec& exec, const Parts& alpha, const SelectedOperand& a,
                  const SelectedOperand& b, const Parts& beta, const SelectedOperand& c,
                  Workspace& workspace);

template <class T>
inline constexpr std::size_t bytes_per_part = sizeof(T) / (is_complex<T> ? 2 : 1);

/// Every value of Input's type is exactly a value of Scalar.
template <class Input, class Scalar,
          class Element = std::remove_const_t<typename Input::value_type>>
concept WidensTo = (is_complex<Scalar> || !is_complex<Element>) &&
                   bytes_per_part<Element> <= bytes_per_part<Scalar>;

template <class Exec, class A, class B, class C>
concept GemmArguments = Computable<typename C::value_type> && WidensTo<A, typename C::value_type> &&
                        WidensTo<B, typename C::value_type> && ReachableFrom<A, Exec> &&
                        ReachableFrom<B, Exec> && ReachableFrom<C, Exec>;

}  // namespace detail

/// C = alpha A B + beta C. Once `workspace` has served a shape, the call neither allocates nor
/// waits.
template <detail::ExecutionSpace Exec, detail::DenseOperand A, detail::DenseOperand B,
          detail::DenseOperand C>
  requires detail::GemmArguments<Exec, A, B, C>
void gemm(const Exec& exec, const typename C::value_type& alpha, const A& a, const B& b,
          const typename C::value_type& beta, const C& c, Workspace& workspace) {
  detail::checked_gemm(exec, detail::to_parts(alpha), detail::as_operand(a).selected,
                       detail::as_operand(b).selected, detail::to_parts(beta),
                       detail::as_operand(c).selected, workspace);
}

/// The same, with any memory it needs allocated for the one call.
template <detail::ExecutionSpace Exec, detail::DenseOperand A, detail::DenseOperand B,
          detail::DenseOperand C>
  requires detail::GemmArguments<Exec, A, B, C>
void gemm(const Exec& exec, const typename C::value_type& alpha, const A& a, const B& b,
          const typename C::value_type& beta, const C& c) {
  Workspace workspace;
  longstride::gemm(exec, alpha, a, b, beta, c, workspace);
}

}  // namespace longstride
