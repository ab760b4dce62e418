#pragma once

// NVIDIA's architectures, as data. A compute capability of 8.6 is written 86.

#include <longstride/arch/limits.hpp>

namespace longstride::arch {

struct CudaArchitecture {
  int capability;
  ProcessorLimits limits;
  /// The others run double at 1/32 of the rate of float or less.
  bool has_fast_double = false;

  [[nodiscard]] constexpr bool has_double_mma() const {
    return has_fast_double && capability >= 80;
  }
  [[nodiscard]] constexpr bool has_half_mma() const { return capability >= 80; }
  [[nodiscard]] constexpr bool copies_async() const { return capability >= 80; }
};

inline constexpr CudaArchitecture cuda_architectures[] = {
    {70, {96 << 10, 2048}, true},          // V100
    {72, {96 << 10, 2048}},                // Xavier
    {75, {64 << 10, 1024}},                // T4
    {80, {164 << 10, 2048, 1024}, true},   // A100
    {86, {100 << 10, 1536, 1024}},         // A40, GeForce 30
    {87, {164 << 10, 1536, 1024}},         // Orin
    {89, {100 << 10, 1536, 1024}},         // L40S, GeForce 40
    {90, {228 << 10, 2048, 1024}, true},   // H100, H200
    {100, {228 << 10, 2048, 1024}, true},  // B200
    {103, {228 << 10, 2048, 1024}},        // B300
    {120, {100 << 10, 1536, 1024}},        // GeForce 50
    {121, {100 << 10, 1536, 1024}},        // GB10
};

/// One that is not listed gets the least of each limit.
constexpr CudaArchitecture cuda_architecture(int capability) {
  for (const CudaArchitecture& listed : cuda_architectures) {
    if (listed.capability == capability) return listed;
  }
  return {capability, {64 << 10, 1024, 1024}};
}

}  // namespace longstride::arch
