#pragma once

#include <longstride/vector.hpp>
#include "hook.hpp"

namespace longstride::hooks {

/// sum(exec, x...) is dot() or norm2(). `results` is a number or a View.
template <class Sum, class Exec, class Results, class... Vectors>
Outcome serve_sum(const Sum& sum, const Exec& exec, Results& results, const Vectors&... vectors) {
  if constexpr (!Kokkos::is_view_v<Results>) {
    if constexpr (requires {
                    { sum(exec, vectors...) } -> std::same_as<Results>;
                  }) {
      results = sum(exec, vectors...);
      return Outcome::served;
    }
  } else if constexpr (requires { sum(exec, results, vectors...); }) {
    sum(exec, results, vectors...);
    return Outcome::served;
  } else if constexpr (!Kokkos::SpaceAccessibility<Exec,
                                                   typename Results::memory_space>::accessible &&
                       Kokkos::SpaceAccessibility<Kokkos::HostSpace,
                                                  typename Results::memory_space>::accessible) {
    // A device's results reach the host one wait at a time.
    if (results.size() != 1 || ((vectors.extent(1) != 1) || ...)) return Outcome::slower;
    const auto column_of = []<class View>(const View& view) {
      if constexpr (View::rank() == 1) {
        return view;
      } else {
        return Kokkos::subview(view, Kokkos::ALL, 0);
      }
    };
    return serve_sum(sum, exec, *results.data(), column_of(vectors)...);
  }
  return Outcome::types;
}

struct Dot {
  template <class... Arguments>
  auto operator()(const Arguments&... arguments) const -> decltype(longstride::dot(arguments...)) {
    return longstride::dot(arguments...);
  }
};

struct Norm {
  template <class... Arguments>
  auto operator()(const Arguments&... arguments) const
      -> decltype(longstride::norm2(arguments...)) {
    return longstride::norm2(arguments...);
  }
};

template <class Exec, class A, class X, class B, class Y>
Outcome serve_axpby(const Exec& exec, const A& a, const X& x, const B& b, const Y& y) {
  if constexpr (requires { longstride::axpby(exec, a, x, b, y); }) {
    constexpr std::size_t most_launch_bound = std::size_t{1} << 21;
    constexpr bool is_plain = X::rank() == 1 && !Kokkos::is_view_v<A> && !Kokkos::is_view_v<B>;
    if (is_plain && is_device<Exec> && y.size() <= most_launch_bound) return Outcome::slower;
    longstride::axpby(exec, a, x, b, y);
    return Outcome::served;
  } else {
    return Outcome::types;
  }
}

}  // namespace longstride::hooks

namespace KokkosBlas {

template <int = 0, class Exec, class X, class... YParts>
  requires Kokkos::is_execution_space_v<Exec>
auto dot(const Exec& exec, const X& x, const Kokkos::View<YParts...>& y) {
  namespace hooks = longstride::hooks;
  const auto original = [&] {
    return dot<Exec, X, Kokkos::View<YParts...>>(hooks::in_blas(exec), x, y);
  };
  decltype(original()) sum{};
  return hooks::offer(hooks::Call::dot,
                      [&] { return hooks::serve_sum(hooks::Dot(), exec, sum, x, y); })
             ? sum
             : original();
}

template <int = 0, class Exec, class Results, class X, class... YParts>
  requires Kokkos::is_execution_space_v<Exec>
void dot(const Exec& exec, const Results& results, const X& x, const Kokkos::View<YParts...>& y) {
  namespace hooks = longstride::hooks;
  if (hooks::offer(hooks::Call::dot,
                   [&] { return hooks::serve_sum(hooks::Dot(), exec, results, x, y); }))
    return;
  dot<Exec, Results, X, Kokkos::View<YParts...>>(hooks::in_blas(exec), results, x, y);
}

template <int = 0, class Exec, class... XParts>
  requires Kokkos::is_execution_space_v<Exec>
auto nrm2(const Exec& exec, const Kokkos::View<XParts...>& x) {
  namespace hooks = longstride::hooks;
  const auto original = [&] {
    return nrm2<Exec, Kokkos::View<XParts...>>(hooks::in_blas(exec), x);
  };
  decltype(original()) norm{};
  return hooks::offer(hooks::Call::nrm2,
                      [&] { return hooks::serve_sum(hooks::Norm(), exec, norm, x); })
             ? norm
             : original();
}

template <int = 0, class Exec, class Results, class... XParts>
  requires Kokkos::is_execution_space_v<Exec>
void nrm2(const Exec& exec, const Results& results, const Kokkos::View<XParts...>& x) {
  namespace hooks = longstride::hooks;
  if (hooks::offer(hooks::Call::nrm2,
                   [&] { return hooks::serve_sum(hooks::Norm(), exec, results, x); }))
    return;
  nrm2<Exec, Results, Kokkos::View<XParts...>>(hooks::in_blas(exec), results, x);
}

template <int = 0, class Exec, class A, class... XParts, class B, class Y>
void axpby(const Exec& exec, const A& a, const Kokkos::View<XParts...>& x, const B& b, const Y& y) {
  namespace hooks = longstride::hooks;
  if (hooks::offer(hooks::Call::axpby, [&] { return hooks::serve_axpby(exec, a, x, b, y); }))
    return;
  axpby<Exec, A, Kokkos::View<XParts...>, B, Y>(hooks::in_blas(exec), a, x, b, y);
}

}  // namespace KokkosBlas
