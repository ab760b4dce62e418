#pragma once

// Reading A and B, and updating C, one element at a time.

#include <longstride/arch/bits.hpp>
#include <longstride/base/unaligned.hpp>
#include <longstride/gemm/product.hpp>

namespace longstride::detail {

/// With Converts, the operand may have a narrower type than Scalar.
template <class Scalar, bool Converts>
LONGSTRIDE_INLINE Scalar load_element(ScalarType type, const std::byte* element) {
  if constexpr (Converts) {
    return from_parts<Scalar>(load_parts<RealOf<Scalar>>(type, element));
  } else {
    return *reinterpret_cast<const Scalar*>(element);
  }
}

/// The value as a factor of a sum: conjugated if the operand is, and in the type of the sum.
template <class Sum, class Scalar>
LONGSTRIDE_INLINE Sum to_factor([[maybe_unused]] const Operand& operand, const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    // One integer instruction. A negation and a choice would take three, one of them in double.
    using Bits = std::conditional_t<sizeof(Scalar) == 8, std::uint32_t, std::uint64_t>;
    const Bits sign = Bits{operand.conjugate} << (8 * sizeof(Bits) - 1);
    return {value.real(), flip_sign(value.imag(), sign)};
  } else {
    return value;
  }
}

template <class Sum, class Scalar, int Count>
LONGSTRIDE_INLINE void to_factors(const Operand& operand, const Scalar (&values)[Count],
                                  Sum (&factors)[Count]) {
  LONGSTRIDE_UNROLL
  for (int i = 0; i < Count; ++i) factors[i] = to_factor<Sum>(operand, values[i]);
}

/// C = alpha sum + beta C for one element. It holds no double unless Sum does.
template <class Scalar, class Sum>
class Update {
 public:
  explicit Update(const Product& product)
      : alpha_(from_parts<Sum>(product.alpha)), beta_(from_parts<Sum>(product.beta)) {}

  /// With beta = 0, C is not read.
  [[nodiscard]] LONGSTRIDE_INLINE Sum beta_times_c(const std::byte* element) const {
    if (beta_ == Sum{}) return {};
    return scaled(beta_, Sum(load_value<Scalar>(element)));
  }

  LONGSTRIDE_INLINE void operator()(std::byte* element, const Sum& sum, const Sum& kept) const {
    store(element, scaled(alpha_, sum) + kept);
  }

  LONGSTRIDE_INLINE void operator()(std::byte* element, const Sum& sum) const {
    const Sum added = scaled(alpha_, sum);
    store(element, added + beta_times_c(element));
  }

  LONGSTRIDE_INLINE static void store(std::byte* element, const Sum& value) {
    store_value(static_cast<Scalar>(value), element);
  }

 private:
  /// A real factor scales each part alone, so that an infinite part does not spoil the other.
  LONGSTRIDE_INLINE static Sum scaled(const Sum& factor, const Sum& value) {
    if constexpr (is_complex<Sum>) {
      if (factor.imag() == 0) return factor.real() * value;
    }
    return factor * value;
  }

  Sum alpha_;
  Sum beta_;
};

}  // namespace longstride::detail
