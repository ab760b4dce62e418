#pragma once

// The four types that kernels compute in.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include <longstride/base/scalar_type.hpp>

namespace longstride::detail {

template <class T>
inline constexpr bool is_complex = false;
template <class Real>
inline constexpr bool is_complex<Kokkos::complex<Real>> = true;

template <class T>
using RealOf = std::remove_cvref_t<decltype(Kokkos::real(std::declval<T>()))>;

template <class T>
concept Computable =
    std::is_same_v<T, float> || std::is_same_v<T, double> ||
    std::is_same_v<T, Kokkos::complex<float>> || std::is_same_v<T, Kokkos::complex<double>>;

template <class T>
concept Storable = Computable<T> || std::is_same_v<T, Kokkos::Experimental::half_t> ||
                   std::is_same_v<T, Kokkos::Experimental::bhalf_t>;

// float comes first: where a back end has no half types, Kokkos makes them float.
template <Storable T>
inline constexpr ScalarType scalar_type_of =
    std::is_same_v<T, float>                          ? ScalarType::float32
    : std::is_same_v<T, double>                       ? ScalarType::float64
    : std::is_same_v<T, Kokkos::complex<float>>       ? ScalarType::complex64
    : std::is_same_v<T, Kokkos::complex<double>>      ? ScalarType::complex128
    : std::is_same_v<T, Kokkos::Experimental::half_t> ? ScalarType::float16
                                                      : ScalarType::bfloat16;

/// Calls body with a value of the type, which is one of the four.
template <class Body>
void with_scalar(ScalarType type, const Body& body) {
  switch (type) {
    case ScalarType::float32:
      return body(float{});
    case ScalarType::float64:
      return body(double{});
    case ScalarType::complex64:
      return body(Kokkos::complex<float>{});
    default:
      return body(Kokkos::complex<double>{});
  }
}

template <class T>
inline constexpr std::size_t bytes_per_part = sizeof(T) / (is_complex<T> ? 2 : 1);

/// Every value of Narrow is exactly a value of Scalar.
template <class Narrow, class Scalar>
concept FitsIn =
    (is_complex<Scalar> || !is_complex<Narrow>) && bytes_per_part<Narrow> <= bytes_per_part<Scalar>;

/// For kernels: calls body with a value of `type`, which is one of the four and fits in Scalar.
template <class Scalar, class Body>
LONGSTRIDE_INLINE void with_type_within(ScalarType type, const Body& body) {
  if (std::is_same_v<Scalar, float> || type == scalar_type_of<Scalar>) return body(Scalar{});
  if constexpr (std::is_same_v<Scalar, Kokkos::complex<double>>) {
    if (type == ScalarType::float64) return body(double{});
    if (type == ScalarType::complex64) return body(Kokkos::complex<float>{});
  }
  body(float{});
}

/// The double-precision type of the same kind.
template <class Scalar>
using Wide = std::conditional_t<is_complex<Scalar>, Kokkos::complex<double>, double>;

template <class Scalar>
LONGSTRIDE_INLINE Parts to_parts(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return {value.real(), value.imag()};
  } else {
    return {value, 0};
  }
}

template <class Scalar, class Part = double>
LONGSTRIDE_INLINE Scalar from_parts(const PartsOf<Part>& parts) {
  using Real = RealOf<Scalar>;
  if constexpr (is_complex<Scalar>) {
    return {static_cast<Real>(parts.real), static_cast<Real>(parts.imaginary)};
  } else {
    return static_cast<Real>(parts.real);
  }
}

template <class Scalar>
LONGSTRIDE_INLINE bool is_finite(const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return Kokkos::isfinite(value.real()) && Kokkos::isfinite(value.imag());
  } else {
    return Kokkos::isfinite(value);
  }
}

template <class Scalar>
LONGSTRIDE_INLINE Scalar conjugate_if([[maybe_unused]] bool wanted, const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    return {value.real(), wanted ? -value.imag() : value.imag()};
  } else {
    return value;
  }
}

}  // namespace longstride::detail
