#pragma once

#include <longstride/gemm.hpp>
#include "hook.hpp"

namespace longstride::hooks {

/// `mode` is N, T or C, in either case.
template <class View, class Body>
Outcome with_mode(char mode, const View& view, const Body& body) {
  switch (mode) {
    case 'N':
    case 'n':
      return body(view);
    case 'T':
    case 't':
      return body(transposed(view));
    case 'C':
    case 'c':
      return body(conjugate_transposed(view));
    default:
      return Outcome::option;
  }
}

/// Kokkos Kernels adds so few dot products into C with atomics, in one launch. Ours need two.
template <class A, class Beta, class C>
bool adds_few_short_dots(char a_mode, char b_mode, const A& a, const Beta& beta, const C& c) {
  constexpr std::size_t most_dots =
      std::is_same_v<typename A::array_layout, Kokkos::LayoutRight> ? 99 : 1599;
  constexpr std::size_t most_products = std::size_t{3} << 20;
  const auto is_plain = [](char mode) { return mode == 'N' || mode == 'n'; };
  return C::rank() == 2 && !is_plain(a_mode) && is_plain(b_mode) && beta == Beta(1) &&
         c.size() <= most_dots && c.size() * a.extent(0) <= most_products;
}

template <class Exec, class Alpha, class A, class B, class Beta, class C>
Outcome serve_product(const Exec& exec, char a_mode, [[maybe_unused]] char b_mode,
                      const Alpha& alpha, const A& a, const B& b, const Beta& beta, const C& c) {
  if constexpr (requires { longstride::gemm(exec, alpha, a, b, beta, c); }) {
    if (is_device<Exec> && adds_few_short_dots(a_mode, b_mode, a, beta, c)) return Outcome::slower;
    return with_mode(a_mode, a, [&](const auto& left) {
      const auto multiply = [&](const auto& right) {
        longstride::gemm(exec, alpha, left, right, beta, c);
        return Outcome::served;
      };
      if constexpr (B::rank() == 1) {
        return multiply(b);
      } else {
        return with_mode(b_mode, b, multiply);
      }
    });
  } else {
    return Outcome::types;
  }
}

}  // namespace longstride::hooks

namespace KokkosBlas {

template <int = 0, class Exec, class A, class... BParts, class C>
void gemm(const Exec& exec, const char a_mode[], const char b_mode[],
          typename A::const_value_type& alpha, const A& a, const Kokkos::View<BParts...>& b,
          typename C::const_value_type& beta, const C& c) {
  namespace hooks = longstride::hooks;
  if (hooks::offer(hooks::Call::gemm, [&] {
        return hooks::serve_product(exec, a_mode[0], b_mode[0], alpha, a, b, beta, c);
      }))
    return;
  gemm<Exec, A, Kokkos::View<BParts...>, C>(hooks::in_blas(exec), a_mode, b_mode, alpha, a, b, beta,
                                            c);
}

template <int = 0, class Exec, class A, class... XParts, class Y>
void gemv(const Exec& exec, const char mode[], typename A::const_value_type& alpha, const A& a,
          const Kokkos::View<XParts...>& x, typename Y::const_value_type& beta, const Y& y) {
  namespace hooks = longstride::hooks;
  const char as_in_gemm = mode[0] == 'H' || mode[0] == 'h' ? 'C' : mode[0];
  if (hooks::offer(hooks::Call::gemv, [&] {
        return hooks::serve_product(exec, as_in_gemm, 'N', alpha, a, x, beta, y);
      }))
    return;
  gemv<Exec, A, Kokkos::View<XParts...>, Y>(hooks::in_blas(exec), mode, alpha, a, x, beta, y);
}

}  // namespace KokkosBlas
