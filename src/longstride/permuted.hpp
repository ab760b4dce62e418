#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <initializer_list>
#include <iterator>
#include <string>

#include <longstride/base/message.hpp>
#include <longstride/core/lower.hpp>
#include <longstride/errors.hpp>

namespace longstride {
namespace detail::copy {

/// Lets a list in braces mix integer types.
struct AxisNumber {
  template <std::integral Integer>
  AxisNumber(Integer number)  // NOLINT(google-explicit-constructor)
      : value(static_cast<Index>(number)) {}

  Index value;
};

template <class Order>
concept AxisOrder = requires(const Order& order) {
  std::size(order);
  { *std::data(order) } -> std::convertible_to<AxisNumber>;
};

template <class T, std::size_t Rank>
struct WithAxes {
  using type = typename WithAxes<T*, Rank - 1>::type;
};

template <class T>
struct WithAxes<T, 0> {
  using type = T;
};

template <class View>
using StridedLike =
    Kokkos::View<typename WithAxes<typename View::value_type, View::rank()>::type,
                 Kokkos::LayoutStride, typename View::device_type, typename View::memory_traits>;

template <class Order>
void require_permutation(const Order& order, Index rank) {
  const auto count = static_cast<Index>(std::size(order));
  const auto axis = [&](Index d) { return AxisNumber(std::data(order)[d]).value; };
  unsigned named = 0;
  for (Index d = 0; d < count; ++d) {
    if (axis(d) >= 0 && axis(d) < rank) named |= 1U << axis(d);
  }
  if (count == rank && named == (1U << rank) - 1) return;
  std::string text;
  for (Index d = 0; d < count; ++d) text += (d > 0 ? ", " : "") + std::to_string(axis(d));
  throw ShapeError(message("permuted", "the order {", text, "} does not name each of the View's ",
                           rank, " axes once, counting from 0"));
}

/// `shaped`, with a share in the allocation of `owner`. Kokkos has two ways to say that.
template <class Shaped, class Owner>
Shaped owning_like(const Shaped& shaped, const Owner& owner) {
  if constexpr (Shaped::memory_traits::is_unmanaged) {
    return shaped;
  } else if constexpr (requires { Shaped(owner.data_handle(), shaped.mapping()); }) {
    return Shaped(owner.data_handle(), shaped.mapping());
  } else {
    return Shaped(owner.impl_track(), shaped.impl_map());
  }
}

}  // namespace detail::copy

/// A LayoutStride View of the same elements, whose axis d is axis order[d] of `view`, as in NumPy's
/// transpose. `order` is a list in braces, an array or a vector of integers. The result keeps the
/// constness and the memory traits of `view`, and shares its allocation as a subview does.
///
/// Throws ShapeError unless `order` names each axis once.
///
///     ls::deep_copy(exec, channels_first, ls::permuted(image, {2, 0, 1}));
template <class Data, class... Properties,
          detail::copy::AxisOrder Order = std::initializer_list<detail::copy::AxisNumber>>
[[nodiscard]] auto permuted(const Kokkos::View<Data, Properties...>& view, const Order& order) {
  using View = Kokkos::View<Data, Properties...>;
  using Result = detail::copy::StridedLike<View>;
  detail::copy::require_permutation(order, View::rank());
  Kokkos::LayoutStride layout;
  if constexpr (View::rank() > 0) {
    for (std::size_t d = 0; d < View::rank(); ++d) {
      const auto axis = static_cast<int>(detail::copy::AxisNumber(std::data(order)[d]).value);
      layout.dimension[d] = view.extent(axis);
      layout.stride[d] = view.stride(axis);
    }
  }
  return detail::copy::owning_like(Result(view.data(), layout), view);
}

}  // namespace longstride
