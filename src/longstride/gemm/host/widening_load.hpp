#pragma once

#include <longstride/arch/host/lanes.hpp>
#include <longstride/base/scalar_type.hpp>

namespace longstride::detail::gemm {

/// Fills the first `count` elements of a vector from contiguous ones of the type Stored, and reads
/// nothing beyond them. float16 stands for either half type, which `type` then tells apart.
template <class Real, int PartCount, arch::InstructionSet Set, ScalarType Stored>
class WideningLoad {
  static constexpr int bytes = arch::vector_bytes(Set);
  static constexpr int stored_parts = is_complex_type(Stored) ? 2 : 1;
  using Part = std::conditional_t<element_bytes(Stored) == Index{8} * stored_parts, double, float>;

 public:
  using Lanes = arch::Vector<Real, bytes>;
  static constexpr int elements = bytes / (PartCount * sizeof(Real));

  LONGSTRIDE_INLINE WideningLoad(ScalarType type, int count)
      : type_(type), count_(count), first_(count * stored_parts) {}

  LONGSTRIDE_INLINE void operator()(Lanes& to, const std::byte* from) const {
    arch::Vector<Part, bytes> stored;
    if constexpr (is_half_type(Stored)) {
      load_halves(stored, from);
    } else {
      first_.load(stored, from);
    }
    arch::widen_first_lanes(to, stored);
    if constexpr (stored_parts < PartCount)
      arch::shuffle<arch::interleaved_lane<1, 0>>(to, to, Lanes{});
  }

 private:
  using Floats = arch::Vector<float, bytes>;
  using Words = arch::Vector<std::uint32_t, bytes>;

  /// widen_float16() for each lane.
  LONGSTRIDE_INLINE void load_halves(Floats& to, const std::byte* from) const {
    arch::Vector<std::uint16_t, bytes / 2> halves{};
    if (count_ == elements) {
      std::memcpy(&halves, from, 2 * elements);
    } else {
      std::memcpy(&halves, from, 2 * count_);
    }
    Words bits = __builtin_convertvector(halves, Words) << 16;
    if (type_ == ScalarType::float16) {
      const Words size = (bits & 0x7fff0000U) >> 3;
      const auto finite = reinterpret_cast<Words>(reinterpret_cast<Floats>(size) * 0x1p112F);
      bits = (size >= 0x0f800000U ? size | 0x7f800000U : finite) | (bits & 0x80000000U);
    }
    to = reinterpret_cast<Floats>(bits);
  }

  ScalarType type_;
  int count_;
  arch::FirstLanes<Part, Set> first_;
};

}  // namespace longstride::detail::gemm
