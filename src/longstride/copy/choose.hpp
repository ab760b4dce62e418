#pragma once

// Which execution space makes a copy or a fill, and with which kernel.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/copy/containers.hpp>
#include <longstride/copy/convert.hpp>
#include <longstride/copy/route.hpp>

namespace longstride::detail::copy {

template <class Located>
using OwnSpace = typename Located::memory_space::execution_space;

/// The space that makes a copy when the caller's cannot: a device, if either side is on one.
template <class Output, class Input>
using CopySpace =
    std::conditional_t<runs_on_host<OwnSpace<Output>>, OwnSpace<Input>, OwnSpace<Output>>;

template <class Exec, class Located>
Side side_of(const Located& elements) {
  constexpr bool local = runs_on_host<Exec> || !runs_on_host<OwnSpace<Located>>;
  return {elements.array, local                          ? Residence::local
                          : ReachableFrom<Located, Exec> ? Residence::pinned_host
                                                         : Residence::paged_host};
}

/// `exec` cannot reach the memory, so another space does the work, in the order of `exec`.
template <class Other, class Exec, class Work>
void hand_over(const Exec& exec, const Work& work) {
  const Other other;
  exec.fence("longstride::deep_copy::before");
  work(other);
  other.fence("longstride::deep_copy::after");
}

template <class Exec, class Output, class Input>
void copy_elements(const Exec& exec, const Output& output, const Input& input) {
  using To = typename Output::value_type;
  using From = typename Input::value_type;
  constexpr int reached = int{ReachableFrom<Output, Exec>} + int{ReachableFrom<Input, Exec>};
  if constexpr (reached == 0 || (reached == 1 && runs_on_host<Exec>)) {
    using Other = CopySpace<Output, Input>;
    hand_over<Other>(exec, [&](const Other& other) { copy_elements(other, output, input); });
  } else if constexpr (PlainCopy<To, From> || ReachableFrom<Output, Exec>) {
    ElementKernel<Exec> conversion = nullptr;
    ElementKernel<Exec> if_overlapping = nullptr;
    if constexpr (!std::is_same_v<To, From> || !moves_as_bytes<To>) {
      conversion = convert<To, From, Exec>;
    }
    if constexpr (runs_on_host<Exec> && !moves_as_bytes<From>) {
      if_overlapping = convert_through_copies<To, From, Exec>;
    }
    Side to = side_of<Exec>(output);
    Side from = side_of<Exec>(input);
    if constexpr (!PlainCopy<To, From> && reached == 2) {
      // An assignment must meet the element itself, not its place in a buffer.
      to.residence = from.residence = Residence::local;
    }
    route_copy(exec, to, from, conversion, if_overlapping);
  } else {
    download_and_assign(exec, output.array, side_of<Exec>(input),
                        convert<To, From, Kokkos::DefaultHostExecutionSpace>);
  }
}

template <class Exec, class T, class MemorySpace>
void fill_elements(const Exec& exec, const Elements<T, MemorySpace>& output, const T& value) {
  if constexpr (!ReachableFrom<Elements<T, MemorySpace>, Exec>) {
    using Other = typename MemorySpace::execution_space;
    hand_over<Other>(exec, [&](const Other& other) { fill_elements(other, output, value); });
  } else if (output.array.data != nullptr) {
    if constexpr (moves_as_bytes<T>) {
      fill_bytes(exec, output.array, reinterpret_cast<const std::byte*>(std::addressof(value)));
    } else if (output.array.size() > 0) {
      assign_value(exec, output.array, value);
    }
  }
}

}  // namespace longstride::detail::copy
