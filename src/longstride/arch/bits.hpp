#pragma once

// Integer instructions and loop hints, which each compiler spells in its own way.

#include <cstdint>

#include <longstride/base/bits.hpp>

// A device keeps an array in registers only if every index into it is a constant.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define LONGSTRIDE_UNROLL _Pragma("unroll")
#define LONGSTRIDE_NO_UNROLL _Pragma("unroll 1")
#else
#define LONGSTRIDE_UNROLL
#define LONGSTRIDE_NO_UNROLL
#endif

// For host loops of any length. nvcc's front end does not know this pragma.
#ifdef __NVCC__
#define LONGSTRIDE_UNROLL_FOURFOLD
#else
#define LONGSTRIDE_UNROLL_FOURFOLD _Pragma("GCC unroll 4")
#endif

namespace longstride::arch {

/// Hides how `value` was made, so that a loop holds it in registers and does not make it again.
LONGSTRIDE_INLINE std::int64_t kept_in_registers(std::int64_t value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(value));
#endif
  return value;
}

LONGSTRIDE_INLINE int kept_in_registers(int value) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(value));
#endif
  return value;
}

LONGSTRIDE_INLINE std::uint64_t multiply_high(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#elif defined(__SYCL_DEVICE_ONLY__)
  // SPIR-V has no 128-bit integers.
  constexpr std::uint64_t half = 0xffffffffU;
  const std::uint64_t first = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
  const std::uint64_t second = (a & half) * (b >> 32) + (first & half);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
#else
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

LONGSTRIDE_INLINE int count_ones(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/// The position of the lowest set bit; `bits` is not zero.
LONGSTRIDE_INLINE int lowest_one(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

LONGSTRIDE_INLINE int lowest_one(std::uint64_t bits) {
  const auto low = static_cast<std::uint32_t>(bits);
  return low != 0 ? lowest_one(low) : 32 + lowest_one(static_cast<std::uint32_t>(bits >> 32));
}

/// The position of the highest set bit; `bits` is not zero.
LONGSTRIDE_INLINE int highest_one(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(static_cast<int>(bits));
#else
  return 31 - __builtin_clz(bits);
#endif
}

LONGSTRIDE_INLINE int highest_one(std::uint64_t bits) {
  const auto high = static_cast<std::uint32_t>(bits >> 32);
  return high != 0 ? 32 + highest_one(high) : highest_one(static_cast<std::uint32_t>(bits));
}

/// The least s with 2^s >= n.
LONGSTRIDE_INLINE int ceil_log2(std::int64_t n) {
  if (n <= 1) return 0;
#ifdef __CUDA_ARCH__
  return 64 - __clzll(n - 1);
#else
  return 64 - __builtin_clzll(static_cast<std::uint64_t>(n - 1));
#endif
}

}  // namespace longstride::arch
