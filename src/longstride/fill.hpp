#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/core/lower.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/errors.hpp>

namespace longstride {
namespace detail {

/// Elements move as bytes. Kokkos' own half types qualify, though they are not trivially copyable.
template <class T>
concept PlainView = AnyView<T> && std::is_trivially_destructible_v<ElementOf<T>>;

struct Fill {
  template <ExecutionSpace Exec, WritableView View>
    requires PlainView<View> && ReachableFrom<View, Exec>
  void operator()(const Exec& exec, const View& view, const ElementOf<View>& value) const {
    fill_bytes(exec, lower(view), reinterpret_cast<const std::byte*>(std::addressof(value)));
  }
};

}  // namespace detail

/// fill(exec, view, value) sets every element of a View of any rank and strides.
inline constexpr detail::Fill fill;

}  // namespace longstride
