#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/copy/convert.hpp>
#include <longstride/copy/route.hpp>
#include <longstride/fill.hpp>

namespace longstride {
namespace detail {

template <class Output, class Input>
concept CopyableViews =
    WritableView<Output> && PlainView<Output> && PlainView<Input> &&
    Output::rank() == Input::rank() && std::is_constructible_v<ElementOf<Output>, ElementOf<Input>>;

template <class View>
using OwnSpace = typename View::memory_space::execution_space;

/// The space that makes a copy when the caller's cannot: a device, if either side is on one.
template <class Output, class Input>
using CopySpace =
    std::conditional_t<runs_on_host<OwnSpace<Output>>, OwnSpace<Input>, OwnSpace<Output>>;

template <class Exec, class View>
Side side_of(const View& view) {
  constexpr bool local = runs_on_host<Exec> || !runs_on_host<OwnSpace<View>>;
  return {lower(view), local                       ? Residence::local
                       : ReachableFrom<View, Exec> ? Residence::pinned_host
                                                   : Residence::paged_host};
}

template <class View>
using ScalarView = Kokkos::View<ElementOf<View>, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

struct DeepCopy {
  template <ExecutionSpace Exec, class Output, class Input>
    requires CopyableViews<Output, Input>
  void operator()(const Exec& exec, const Output& output, const Input& input) const {
    constexpr int reached = int{ReachableFrom<Output, Exec>} + int{ReachableFrom<Input, Exec>};
    if constexpr (reached == 2 || (reached == 1 && !runs_on_host<Exec>)) {
      ElementKernel<Exec> conversion = nullptr;
      if constexpr (!std::is_same_v<ElementOf<Output>, ElementOf<Input>>) {
        conversion = convert<ElementOf<Output>, ElementOf<Input>, Exec>;
      }
      route_copy(exec, side_of<Exec>(output), side_of<Exec>(input), conversion);
    } else {
      hand_over<CopySpace<Output, Input>>(exec, output, input);
    }
  }

  template <ExecutionSpace Exec, WritableView Output>
    requires PlainView<Output>
  void operator()(const Exec& exec, const Output& output, const ElementOf<Output>& value) const {
    if constexpr (ReachableFrom<Output, Exec>) {
      Fill()(exec, output, value);
    } else {
      hand_over<OwnSpace<Output>>(exec, output, value);
    }
  }

  template <ExecutionSpace Exec, PlainView Input>
    requires(Input::rank() == 0)
  void operator()(const Exec& exec, ElementOf<Input>& value, const Input& input) const {
    (*this)(exec, ScalarView<Input>(std::addressof(value)), input);
  }

  template <class Output, class Input>
    requires CopyableViews<Output, Input>
  void operator()(const Output& output, const Input& input) const {
    between_fences<CopySpace<Output, Input>>(output, input);
  }

  template <WritableView Output>
    requires PlainView<Output>
  void operator()(const Output& output, const ElementOf<Output>& value) const {
    between_fences<OwnSpace<Output>>(output, value);
  }

  template <PlainView Input>
    requires(Input::rank() == 0)
  void operator()(ElementOf<Input>& value, const Input& input) const {
    (*this)(ScalarView<Input>(std::addressof(value)), input);
  }

 private:
  /// `exec` cannot reach the memory, so another space does the work, in the order of `exec`.
  template <class Other, class Exec, class Output, class Input>
  void hand_over(const Exec& exec, const Output& output, const Input& input) const {
    const Other other;
    exec.fence("longstride::deep_copy::before");
    (*this)(other, output, input);
    other.fence("longstride::deep_copy::after");
  }

  template <class Exec, class Output, class Input>
  void between_fences(const Output& output, const Input& input) const {
    Kokkos::fence("longstride::deep_copy::before");
    (*this)(Exec(), output, input);
    Kokkos::fence("longstride::deep_copy::after");
  }
};

}  // namespace detail

/// Every View and scalar form of Kokkos::deep_copy, between any layouts and memory spaces.
/// Overlapping Views behave as in memmove. Without an execution space, it fences before and after.
inline constexpr detail::DeepCopy deep_copy;

}  // namespace longstride
