#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <utility>

#include <longstride/core/geometry.hpp>
#include <longstride/core/lower.hpp>
#include <longstride/core/ranges.hpp>
#include <longstride/errors.hpp>

namespace longstride {
namespace detail {

/// Braces forbid narrowing. They also match no `auto` parameter, which is wide enough.
template <class Functor, class... Rest>
concept TakesNarrowIndex =
    requires(const Functor& functor, Rest&... rest) { functor({0}, rest...); } &&
    !requires(const Functor& functor, std::int64_t i, Rest&... rest) { functor({i}, rest...); } &&
    !requires(const Functor& functor, std::uint64_t i, Rest&... rest) { functor({i}, rest...); };

template <class Result>
struct ReducedValue {
  using type = Result;
};

template <class Result>
  requires Kokkos::is_view_v<Result> || Kokkos::is_reducer_v<Result>
struct ReducedValue<Result> {
  using type = typename Result::value_type;
};

/// Whether the result is a View, or a reducer's View, that the host can read.
template <class Result>
constexpr bool is_view_on_host() {
  if constexpr (Kokkos::is_view_v<Result>) {
    return Kokkos::SpaceAccessibility<Kokkos::HostSpace, typename Result::memory_space>::accessible;
  } else if constexpr (Kokkos::is_reducer_v<Result>) {
    return is_view_on_host<typename Result::result_view_type>();
  } else {
    return false;
  }
}

inline void require_count(const char* function, Index count) {
  if (count < 0) {
    throw ShapeError(std::string(function) + ": the count is negative: " + std::to_string(count));
  }
}

template <class Functor>
struct BatchedLoop {
  Functor functor;
  Batches batches;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Index first = batches.first(thread);
    for (int step = 0; batches.owns(first, step); ++step) functor(first + step * Batches::width);
  }
};

}  // namespace detail

/// Calls functor(i) once for each i in [0, count), on `exec`, and does not wait. Kokkos Tools see
/// kernels named `label`. Throws ShapeError if `count` is negative. A functor whose index has
/// fewer than 64 bits does not compile.
///
///     ls::for_each_index("scale", exec, n, KOKKOS_LAMBDA(ls::Index i) { x(i) *= 2; });
template <detail::ExecutionSpace Exec, class Functor>
  requires(!detail::TakesNarrowIndex<Functor>)
void for_each_index(const std::string& label, const Exec& exec, Index count,
                    const Functor& functor) {
  detail::require_count("longstride::for_each_index", count);
  if constexpr (detail::runs_on_host<Exec>) {
    detail::launch_range(label, exec, count, functor);
  } else {
    const detail::Batches batches(count, exec.concurrency());
    detail::launch_range(label, exec, batches.threads(),
                         detail::BatchedLoop<Functor>{functor, batches});
  }
}

/// Calls functor(i, partial) once for each i in [0, count). `result` is a scalar, a View or a
/// Kokkos reducer, and the call waits if the host can read it. The rest is as in for_each_index.
///
///     double total = 0;
///     ls::reduce_indices(
///         "sum", exec, n, KOKKOS_LAMBDA(ls::Index i, double& sum) { sum += x(i); }, total);
template <detail::ExecutionSpace Exec, class Functor, class Result>
  requires(!detail::TakesNarrowIndex<
           Functor, typename detail::ReducedValue<std::remove_cvref_t<Result>>::type>)
void reduce_indices(const std::string& label, const Exec& exec, Index count, const Functor& functor,
                    Result&& result) {
  detail::require_count("longstride::reduce_indices", count);
  detail::reduce_range(label, exec, count, functor, std::forward<Result>(result));
  // Kokkos lets a device write pinned and managed memory, and does not wait for that.
  if constexpr (!detail::runs_on_host<Exec> &&
                detail::is_view_on_host<std::remove_cvref_t<Result>>()) {
    exec.fence(label);
  }
}

}  // namespace longstride
