#pragma once

// Reading A and B, and updating C, one element at a time.

#include <longstride/base/scalar.hpp>
#include <longstride/gemm/product.hpp>

namespace longstride::detail {

/// With Converts, the operand may have a narrower type than Scalar.
template <class Scalar, bool Converts>
LONGSTRIDE_INLINE Scalar load_element(ScalarType type, const std::byte* element) {
  if constexpr (Converts) {
    return from_parts<Scalar>(load_parts(type, element));
  } else {
    return *reinterpret_cast<const Scalar*>(element);
  }
}

template <class Scalar>
LONGSTRIDE_INLINE Wide<Scalar> widen(const Operand& operand, const Scalar& value) {
  return Wide<Scalar>(conjugate_if(operand.conjugate, value));
}

/// A real factor scales each part alone, so that an infinite part does not spoil the other.
template <class Value>
LONGSTRIDE_INLINE Value scaled(const Parts& factor, const Value& value) {
  if constexpr (is_complex<Value>) {
    if (factor.imaginary != 0) return from_parts<Value>(factor) * value;
  }
  return factor.real * value;
}

/// With beta = 0, C is not read.
template <class Scalar>
LONGSTRIDE_INLINE Wide<Scalar> beta_times_c(const Parts& beta, const std::byte* element) {
  if (is_zero(beta)) return {};
  return scaled(beta, Wide<Scalar>(*reinterpret_cast<const Scalar*>(element)));
}

template <class Scalar>
LONGSTRIDE_INLINE void store_element(std::byte* element, const Wide<Scalar>& value) {
  *reinterpret_cast<Scalar*>(element) = from_parts<Scalar>(to_parts(value));
}

template <class Scalar>
LONGSTRIDE_INLINE void update_element(const Product& product, std::byte* element,
                                      const Wide<Scalar>& sum) {
  store_element<Scalar>(element,
                        scaled(product.alpha, sum) + beta_times_c<Scalar>(product.beta, element));
}

}  // namespace longstride::detail
