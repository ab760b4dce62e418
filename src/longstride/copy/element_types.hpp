#pragma once

// How one element becomes another: as bytes, by a cast, or by its own assignment.

#include <Kokkos_Core.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

#include <longstride/base/scalar.hpp>

namespace longstride::detail::copy {

/// Kokkos' half types and the standard tuples spell out an assignment that only copies.
template <class T>
inline constexpr bool moves_as_bytes =
    std::is_trivially_copy_assignable_v<T> || Storable<T> ||
    (std::is_trivially_destructible_v<T> && !std::is_copy_assignable_v<T>);
template <class First, class Second>
inline constexpr bool moves_as_bytes<std::pair<First, Second>> =
    moves_as_bytes<First> && moves_as_bytes<Second>;
template <class... Members>
inline constexpr bool moves_as_bytes<std::tuple<Members...>> = (moves_as_bytes<Members> && ...);

/// Numbers are cast, because some of their assignments exist only on the host.
template <class To, class From>
concept CastFrom =
    std::is_constructible_v<To, const From&> && std::is_move_assignable_v<To> &&
    (!std::is_class_v<To> || Storable<To> || !std::is_assignable_v<To&, const From&>);

/// The result depends on nothing but the bytes of the source, so any processor may make it in any
/// buffer.
template <class To, class From>
concept PlainCopy =
    moves_as_bytes<To> && moves_as_bytes<From> && (std::is_same_v<To, From> || CastFrom<To, From>);

template <class To, class From>
concept CopyableFrom =
    PlainCopy<To, From> || CastFrom<To, From> || std::is_assignable_v<To&, const From&>;

}  // namespace longstride::detail::copy
