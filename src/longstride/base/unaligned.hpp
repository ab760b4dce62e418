#pragma once

// The caller's values. On the host they may be std::complex, which is aligned only as its parts
// are.

#include <Kokkos_Core.hpp>

#include <longstride/base/scalar.hpp>

namespace longstride::detail {

template <class Scalar>
LONGSTRIDE_INLINE Scalar load_value(const void* values, Index i = 0) {
  if constexpr (is_complex<Scalar>) {
    [[maybe_unused]] const auto* parts = static_cast<const RealOf<Scalar>*>(values) + 2 * i;
    Scalar value;
    KOKKOS_IF_ON_HOST((value = Scalar(parts[0], parts[1]);))
    KOKKOS_IF_ON_DEVICE((value = static_cast<const Scalar*>(values)[i];))
    return value;
  } else {
    return static_cast<const Scalar*>(values)[i];
  }
}

/// An element of `type`, which fits in Scalar.
template <class Scalar>
LONGSTRIDE_INLINE Scalar load_widened(ScalarType type, const void* element) {
  Scalar value{};
  with_type_within<Scalar>(
      type, [&]<class Stored>(Stored) { value = Scalar(load_value<Stored>(element)); });
  return value;
}

template <class Scalar>
LONGSTRIDE_INLINE void store_value(const Scalar& value, void* values, Index i = 0) {
  if constexpr (is_complex<Scalar>) {
    [[maybe_unused]] auto* parts = static_cast<RealOf<Scalar>*>(values) + 2 * i;
    KOKKOS_IF_ON_HOST((parts[0] = value.real(); parts[1] = value.imag();))
    KOKKOS_IF_ON_DEVICE((static_cast<Scalar*>(values)[i] = value;))
  } else {
    static_cast<Scalar*>(values)[i] = value;
  }
}

}  // namespace longstride::detail
