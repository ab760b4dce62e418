#pragma once

// Kokkos' containers, known by their members so that none of their headers is needed.

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <utility>

#include <longstride/core/lower.hpp>

namespace longstride::detail::copy {

template <class T>
concept DynRankViewLike = requires(const T& view) { view.ConstDownCast(); };

template <class T>
concept OffsetViewLike = requires(const T& view) { view.begins(), view.view(); };

template <class T>
concept DualViewLike = requires(const T& view) { view.view_host(), view.need_sync_device(); };

/// The View in a container. This form also takes a class that is derived from one.
template <class Data, class... Properties>
const Kokkos::View<Data, Properties...>& inner_view(const Kokkos::View<Data, Properties...>& view) {
  return view;  // NOLINT(bugprone-return-const-ref-from-parameter): it is lowered at once.
}

template <DynRankViewLike T>
auto inner_view(const T& view) -> decltype(view.ConstDownCast()) {
  return view.ConstDownCast();
}

template <OffsetViewLike T>
auto inner_view(const T& view) -> decltype(view.view()) {
  return view.view();
}

template <class T>
using InnerView = std::remove_cvref_t<decltype(detail::copy::inner_view(std::declval<const T&>()))>;

/// A View, a DynRankView or an OffsetView.
template <class T>
concept ViewLike = AnyView<InnerView<T>>;

template <class T>
using InnerElement = ElementOf<InnerView<T>>;

/// An array with the two types that a copy depends on.
template <class T, class MemorySpace>
struct Elements {
  using value_type = T;
  using memory_space = MemorySpace;

  Array array;
};

template <ViewLike T>
auto elements_of(const T& container) {
  Elements<InnerElement<T>, typename InnerView<T>::memory_space> elements{
      lower(detail::copy::inner_view(container))};
  if constexpr (DynRankViewLike<T>) elements.array.rank = static_cast<int>(container.rank());
  return elements;
}

template <class T>
Elements<T, Kokkos::HostSpace> scalar_elements(T& value) {
  return {{reinterpret_cast<std::byte*>(std::addressof(value)), bytes_of<T>}};
}

namespace kokkos_own {

// Hides the function object, so that lookup goes on to the arguments' namespace. A qualified call
// would miss the overloads in headers that are included later.
void deep_copy() = delete;

template <class Output, class Input>
auto copy(Output& output, const Input& input) -> decltype(deep_copy(output, input)) {
  deep_copy(output, input);
}

}  // namespace kokkos_own

/// A DynamicView, a Bitset or an UnorderedMap, whose storage only Kokkos can reach.
template <class T>
concept OpaqueContainer = !ViewLike<T> && !DualViewLike<T> && !ExecutionSpace<T> &&
                          requires { typename T::execution_space; };

template <class Output, class Input>
concept OnlyKokkosCopies =
    (OpaqueContainer<std::remove_cvref_t<Output>> || requires(Input input) {
      input.chunk_size();
    }) && requires(Output& output, const Input& input) { kokkos_own::copy(output, input); };

}  // namespace longstride::detail::copy
