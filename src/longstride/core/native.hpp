#pragma once

// Kernels take a std::complex for the Kokkos::complex that has the same parts.

#include <Kokkos_Core.hpp>
#include <complex>
#include <type_traits>

#include <longstride/base/scalar.hpp>
#include <longstride/core/lower.hpp>
#include <longstride/core/spaces.hpp>

namespace longstride::detail {

template <class T>
struct NativeType : std::type_identity<T> {};
template <class Real>
struct NativeType<std::complex<Real>> : std::type_identity<Kokkos::complex<Real>> {};

/// The type in which kernels see a T or a const T.
template <class T>
using Native = typename NativeType<std::remove_const_t<T>>::type;

template <class T>
inline constexpr bool is_native = std::is_same_v<Native<T>, std::remove_const_t<T>>;

/// std::complex is aligned only as its parts are, which is too little for a device.
template <class T, class Exec>
concept NativeOrOnHost = is_native<T> || runs_on_host<Exec>;

/// Kernels on Exec can compute with the values of this View or matrix.
template <class T, class Exec>
concept UsableOn = ReachableFrom<T, Exec> && NativeOrOnHost<typename T::value_type, Exec>;

template <class A, class B>
concept SameElementAndRank =
    std::is_same_v<Native<ElementOf<A>>, Native<ElementOf<B>>> && A::rank() == B::rank();

/// The double-precision type of the same family.
template <class T>
using WideLike = std::conditional_t<is_native<T>, Wide<T>, std::complex<double>>;

}  // namespace longstride::detail
