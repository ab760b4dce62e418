#pragma once

// Reading A and B, and updating C, one element at a time.

#include <longstride/arch/bits.hpp>
#include <longstride/base/scaling.hpp>
#include <longstride/base/unaligned.hpp>
#include <longstride/gemm/product.hpp>

namespace longstride::detail::gemm {

/// Either type of 16 bits, in memory.
struct HalfBits {
  std::uint16_t bits;
};

/// Calls body(Stored()) with the type in memory of an operand that is narrower than Scalar.
/// Choosing once for many elements lets their loads overlap.
template <class Scalar, class Body>
LONGSTRIDE_INLINE void with_narrower_type(ScalarType type, const Body& body) {
  if constexpr (sizeof(Scalar) == 16) {
    if (type == ScalarType::complex64) return body(Kokkos::complex<float>());
    if (type == ScalarType::float64) return body(double{});
  }
  if constexpr (sizeof(Scalar) > 4) {
    if (type == ScalarType::float32) return body(float{});
  }
  body(HalfBits{});
}

/// The same for an operand of any type that Scalar holds.
template <class Scalar, class Body>
LONGSTRIDE_INLINE void with_stored_type(ScalarType type, const Body& body) {
  if (type == scalar_type_of<Scalar>) return body(Scalar{});
  with_narrower_type<Scalar>(type, body);
}

template <class Scalar, class Stored>
LONGSTRIDE_INLINE Scalar widened([[maybe_unused]] ScalarType type, const Stored& value) {
  if constexpr (std::is_same_v<Stored, HalfBits> && !std::is_same_v<Scalar, HalfBits>) {
    return Scalar(type == ScalarType::float16
                      ? widen_float16(value.bits)
                      : detail::bit_cast<float>(std::uint32_t{value.bits} << 16));
  } else {
    return Scalar(value);
  }
}

/// Reads the elements at `from` that are `present`, and gives zero for the others.
template <class Stored, class Scalar, int Count, class Present>
LONGSTRIDE_INLINE void load_widened(ScalarType type, const std::byte* const (&from)[Count],
                                    const Present& present, Scalar (&values)[Count]) {
  Stored stored[Count]{};
  LONGSTRIDE_UNROLL
  for (int i = 0; i < Count; ++i) {
    if (present(i)) stored[i] = *reinterpret_cast<const Stored*>(from[i]);
  }
  LONGSTRIDE_UNROLL
  for (int i = 0; i < Count; ++i) values[i] = widened<Scalar>(type, stored[i]);
}

/// The value as an operand of a sum: conjugated if asked, and in the type of the sum.
template <class Sum, class Scalar>
LONGSTRIDE_INLINE Sum to_operand([[maybe_unused]] bool conjugate, const Scalar& value) {
  if constexpr (is_complex<Scalar>) {
    // One integer instruction. A negation and a choice would take three, one of them in double.
    using Bits = std::conditional_t<sizeof(Scalar) == 8, std::uint32_t, std::uint64_t>;
    const Bits sign = Bits{conjugate} << (8 * sizeof(Bits) - 1);
    return {value.real(), flip_sign(value.imag(), sign)};
  } else {
    return value;
  }
}

template <class Sum, class Scalar, int Count>
LONGSTRIDE_INLINE void to_operands(const Operand& operand, const Scalar* values,
                                   Sum (&operands)[Count]) {
  LONGSTRIDE_UNROLL
  for (int i = 0; i < Count; ++i) operands[i] = to_operand<Sum>(operand.conjugate, values[i]);
}

/// Calls body(has), with a constant for complex operands so that their loop has no tests.
template <class Sum, class Body>
LONGSTRIDE_INLINE void with_imaginary_parts(ImaginaryParts has, const Body& body) {
  if constexpr (is_complex<Sum>) {
    if (!has.both()) return body(has);
  }
  body(ImaginaryParts());
}

/// C = alpha sum + beta C for one element. It holds no double unless Sum does.
template <class Scalar, class Sum>
class Update {
 public:
  explicit Update(const Product& product)
      : alpha_(from_parts<Sum>(product.alpha)), beta_(from_parts<Sum>(product.beta)) {}

  [[nodiscard]] LONGSTRIDE_INLINE bool reads_c() const { return beta_ != Sum{}; }

  /// With beta = 0, C is not read.
  [[nodiscard]] LONGSTRIDE_INLINE Sum beta_times_c(const std::byte* element) const {
    if (beta_ == Sum{}) return {};
    return scaled(beta_, Sum(load_value<Scalar>(element)));
  }

  /// Updates the elements that are `present` with sum(i). All loads come first, so they overlap.
  template <int Count, class Present, class Sums>
  LONGSTRIDE_INLINE void operator()(std::byte* const (&elements)[Count], const Present& present,
                                    const Sums& sum) const {
    Scalar old[Count]{};
    const bool reads = reads_c();
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (reads && present(i)) old[i] = load_value<Scalar>(elements[i]);
    }
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (present(i)) store(elements[i], scaled(alpha_, Sum(sum(i))) + scaled(beta_, Sum(old[i])));
    }
  }

  LONGSTRIDE_INLINE void operator()(std::byte* element, const Sum& sum) const {
    const Sum added = scaled(alpha_, sum);
    store(element, added + beta_times_c(element));
  }

  LONGSTRIDE_INLINE static void store(std::byte* element, const Sum& value) {
    store_value(static_cast<Scalar>(value), element);
  }

 private:
  /// A real coefficient scales each part alone, so that an infinite part does not spoil the other.
  LONGSTRIDE_INLINE static Sum scaled(const Sum& coefficient, const Sum& value) {
    if constexpr (is_complex<Sum>) {
      if (coefficient.imag() == 0) return coefficient.real() * value;
    }
    return coefficient * value;
  }

  Sum alpha_;
  Sum beta_;
};

}  // namespace longstride::detail::gemm
