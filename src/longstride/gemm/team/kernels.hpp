#pragma once

// The kernels that a GPU build has, and what each costs.

#include <span>

#include <longstride/base/scalar_type.hpp>

namespace longstride::detail::gemm {

enum class Method : std::uint8_t { tiled, tall, deep, direct, small_batch };

/// What a team takes at once. In direct and small_batch, what a thread takes.
struct KernelShape {
  Method method;
  int rows;
  int columns;
  int k;
  int teams_per_processor;
  int stages = 2;
  int warps_across = 1;
  int warps_k = 1;
};

/// In nanoseconds, fitted to timings on an H200. Only their ratios matter. See estimate.hpp.
struct KernelCost {
  float team;         ///< A processor's time to start a team,
  float result;       ///< to write its results,
  float step;         ///< for any step along k,
  float arithmetic;   ///< for the products of a full step,
  float scatter;      ///< and for a step whose lanes all read different lines.
  float first_delay;  ///< What a team waits for, however idle its processor: once,
  float step_delay;   ///< and in each step.
  float kilobyte;     ///< Of a processor's share of the operands, through memory.
};

struct GemmKernel {
  KernelShape shape;
  KernelCost cost;
};

inline constexpr int tiled_warps = 4;
inline constexpr int direct_threads = 128;
inline constexpr int small_batch_threads = 128;
constexpr int small_batch_scratch(int teams_per_processor) {
  return teams_per_processor > 4 ? 34 * 1024 : 45 * 1024;
}

namespace gemm_kernels {
using enum Method;
inline constexpr GemmKernel float64[] = {
    {{tiled, 128, 64, 8, 2, 3, 2}, {0, 3740, 222, 30, 9, 2620, 459, 27}},
    {{tiled, 128, 32, 8, 3, 3}, {0, 1260, 70, 83, 31, 2900, 404, 27}},
    {{tiled, 64, 32, 16, 4, 3}, {0, 409, 0, 137, 1, 3140, 641, 27}},
    {{tiled, 128, 16, 16, 4}, {0, 471, 36, 136, 6, 2690, 792, 30}},
    {{tiled, 32, 32, 32, 4, 2, 1, 4}, {313, 0, 0, 190, 0, 3690, 589, 27}},
    {{tiled, 16, 16, 64, 4, 2, 1, 4}, {320, 0, 0, 201, 0, 3990, 409, 27}},
    {{tall, 256, 64, 4, 4}, {348, 1340, 0, 2880, 207, 300, 0, 31}},
    {{tall, 256, 64, 8, 4}, {238, 998, 0, 3700, 171, 300, 0, 31}},
    {{tall, 128, 64, 16, 4}, {0, 1960, 0, 2940, 66, 478, 311, 27}},
    {{tall, 64, 64, 32, 4}, {0, 1960, 0, 1500, 200, 2500, 311, 31}},
    {{deep, 8, 8, 512, 4}, {0, 501, 0, 1950, 0, 300, 1200, 27}},
    {{direct, 1, 1, 8, 8}, {0, 0, 135, 0, 235, 300, 508, 27}},
    {{direct, 1, 8, 1, 8}, {0, 0, 54, 0, 21, 970, 258, 38}},
    {{direct, 4, 4, 1, 5}, {0, 0, 85, 0, 66, 506, 535, 33}},
    {{direct, 2, 2, 2, 8}, {0, 0, 80, 0, 30, 1120, 800, 27}},
    {{small_batch, 4, 4, 1, 4}, {0, 0, 2, 78, 19, 3530, 0, 27}},
    {{small_batch, 3, 3, 1, 6}, {0, 0, 1, 52, 14, 4970, 0, 27}},
};
inline constexpr GemmKernel float32[] = {
    {{tiled, 128, 64, 16, 2, 3}, {0, 1400, 470, 80, 0, 5180, 794, 27}},
    {{tiled, 64, 64, 32, 3, 2, 2}, {0, 683, 502, 70, 4, 3410, 1130, 27}},
    {{tiled, 128, 16, 32, 4}, {0, 390, 267, 108, 30, 3050, 761, 27}},
    {{tiled, 32, 32, 64, 4, 2, 1, 4}, {0, 95, 0, 252, 0, 4160, 1300, 27}},
    {{tiled, 16, 16, 64, 4, 2, 1, 4}, {109, 1, 76, 60, 0, 3790, 350, 27}},
    {{tall, 256, 64, 4, 4}, {0, 9600, 0, 3010, 0, 300, 0, 27}},
    {{tall, 256, 64, 8, 4}, {0, 7740, 0, 3150, 0, 300, 0, 27}},
    {{tall, 128, 64, 32, 3}, {171, 2760, 0, 3050, 0, 4090, 1090, 27}},
    {{deep, 8, 8, 512, 4}, {0, 0, 0, 2050, 0, 300, 1200, 27}},
    {{direct, 1, 1, 8, 8}, {0, 0, 41, 0, 164, 705, 485, 27}},
    {{direct, 1, 8, 1, 8}, {102, 0, 53, 0, 0, 490, 239, 41}},
    {{direct, 4, 4, 1, 5}, {0, 0, 0, 0, 0, 520, 462, 35}},
    {{direct, 2, 2, 2, 8}, {0, 0, 0, 0, 120, 1020, 544, 27}},
    {{small_batch, 4, 4, 1, 4}, {0, 0, 1, 56, 1, 6920, 0, 27}},
    {{small_batch, 3, 3, 1, 6}, {0, 0, 1, 36, 9, 6880, 0, 27}},
};
inline constexpr GemmKernel complex128[] = {
    {{tiled, 64, 64, 8, 2, 2, 2}, {0, 3680, 392, 47, 0, 2780, 895, 27}},
    {{tiled, 64, 32, 8, 3, 3}, {0, 435, 190, 114, 3, 4790, 355, 27}},
    {{tiled, 128, 16, 8, 3}, {0, 345, 179, 157, 31, 5250, 399, 27}},
    {{tiled, 64, 8, 16, 4}, {0, 0, 5, 220, 27, 2570, 852, 27}},
    {{tiled, 16, 16, 32, 4, 2, 1, 4}, {0, 0, 0, 277, 0, 3260, 446, 27}},
    {{tall, 128, 64, 8, 4}, {16, 1320, 277, 2060, 2, 13600, 3, 27}},
    {{deep, 8, 8, 512, 4}, {0, 0, 0, 3180, 0, 6390, 1200, 27}},
    {{direct, 1, 1, 4, 8}, {0, 0, 71, 0, 170, 642, 501, 27}},
    {{direct, 1, 8, 1, 5}, {0, 0, 104, 0, 2, 929, 451, 37}},
    {{direct, 4, 4, 1, 3}, {0, 0, 0, 0, 0, 962, 793, 32}},
    {{direct, 2, 2, 2, 5}, {0, 0, 0, 0, 201, 1480, 636, 29}},
    {{small_batch, 3, 3, 1, 4}, {0, 0, 2, 94, 19, 2490, 0, 31}},
};
inline constexpr GemmKernel complex64[] = {
    {{tiled, 64, 64, 16, 2, 2, 2}, {0, 0, 944, 123, 0, 4870, 1380, 27}},
    {{tiled, 64, 32, 16, 3, 3}, {0, 117, 483, 55, 3, 4310, 841, 27}},
    {{tiled, 128, 16, 16, 3}, {0, 62, 308, 219, 24, 3690, 1030, 27}},
    {{tiled, 64, 8, 32, 4}, {0, 0, 6, 276, 1, 3200, 913, 27}},
    {{tiled, 16, 16, 64, 4, 2, 1, 4}, {0, 0, 183, 108, 0, 3470, 689, 27}},
    {{tall, 128, 64, 16, 3}, {0, 3440, 0, 5670, 122, 2530, 419, 33}},
    {{deep, 8, 8, 512, 4}, {0, 1400, 0, 2660, 0, 300, 1200, 27}},
    {{direct, 1, 1, 8, 8}, {0, 0, 145, 0, 183, 300, 520, 27}},
    {{direct, 1, 8, 1, 8}, {0, 0, 47, 0, 17, 1170, 437, 41}},
    {{direct, 4, 4, 1, 5}, {121, 0, 153, 0, 71, 300, 42, 33}},
    {{direct, 2, 2, 2, 8}, {0, 359, 0, 0, 191, 1140, 633, 27}},
    {{small_batch, 4, 4, 1, 4}, {0, 0, 2, 102, 19, 300, 0, 40}},
    {{small_batch, 3, 3, 1, 6}, {0, 0, 2, 68, 15, 5110, 0, 28}},
};
inline constexpr GemmKernel halves[] = {
    {{tiled, 128, 128, 32, 2, 2, 2}, {149, 3170, 268, 0, 97, 6840, 630, 141}},
    {{tiled, 128, 64, 32, 3, 2, 2}, {124, 1290, 293, 0, 85, 5920, 223, 119}},
    {{tiled, 32, 32, 128, 4, 2, 1, 4}, {377, 0, 542, 0, 0, 4950, 90, 157}},
};
inline constexpr GemmKernel plain_float64[] = {
    {{tiled, 128, 64, 8, 2}, {0, 2170, 476, 114, 0, 1910, 1330, 62}},
    {{tiled, 64, 32, 16, 3}, {0, 335, 475, 0, 8, 2100, 934, 27}},
    {{tiled, 16, 16, 32, 4, 2, 1, 4}, {0, 0, 178, 0, 15, 2080, 812, 27}},
    {{tall, 256, 64, 8, 4}, {425, 57, 391, 2260, 0, 931, 0, 31}},
    {{tall, 128, 64, 32, 3}, {150, 2100, 782, 4520, 0, 4400, 1000, 31}},
    {{deep, 8, 8, 512, 4}, {0, 0, 0, 2850, 0, 300, 1200, 27}},
    {{direct, 1, 1, 8, 8}, {0, 0, 114, 0, 194, 449, 452, 27}},
    {{small_batch, 4, 4, 1, 4}, {0, 0, 2, 109, 28, 4190, 0, 54}},
};
inline constexpr GemmKernel plain_float32[] = {
    {{tiled, 128, 128, 8, 2, 2, 2}, {0, 2640, 721, 68, 25, 6130, 1310, 61}},
    {{tiled, 64, 32, 16, 4}, {0, 4, 261, 0, 11, 2480, 923, 58}},
    {{tiled, 16, 16, 64, 4, 2, 1, 4}, {0, 0, 210, 38, 14, 2420, 749, 31}},
    {{tall, 256, 64, 8, 4}, {13, 1240, 0, 3640, 103, 407, 0, 29}},
    {{tall, 128, 64, 32, 3}, {150, 2100, 0, 7280, 0, 4400, 1000, 29}},
    {{deep, 8, 8, 512, 4}, {0, 0, 0, 2090, 0, 1240, 1200, 27}},
    {{direct, 1, 1, 8, 8}, {0, 0, 61, 0, 148, 649, 437, 27}},
    {{small_batch, 4, 4, 1, 4}, {0, 0, 2, 94, 18, 13100, 0, 27}},
};
inline constexpr GemmKernel plain_complex128[] = {
    {{tiled, 64, 64, 8, 2, 2, 2}, {0, 365, 1200, 182, 61, 3110, 1260, 55}},
    {{tiled, 64, 16, 8, 3}, {0, 0, 316, 90, 20, 2440, 799, 40}},
    {{tiled, 16, 16, 32, 3, 2, 1, 4}, {0, 0, 412, 30, 16, 2010, 865, 27}},
    {{tall, 128, 64, 8, 4}, {0, 265, 0, 8480, 0, 300, 0, 27}},
    {{tall, 128, 64, 16, 2}, {150, 2100, 0, 16960, 0, 4400, 1000, 27}},
    {{deep, 8, 8, 512, 4}, {0, 0, 0, 5810, 0, 6200, 1200, 27}},
    {{direct, 1, 1, 4, 8}, {0, 0, 99, 0, 135, 574, 537, 27}},
    {{small_batch, 2, 2, 1, 4}, {0, 0, 2, 80, 0, 4510, 0, 43}},
};
inline constexpr GemmKernel plain_complex64[] = {
    {{tiled, 64, 64, 8, 3, 2, 2}, {0, 177, 785, 40, 31, 3110, 1200, 50}},
    {{tiled, 64, 16, 16, 4}, {0, 0, 347, 79, 31, 2090, 1180, 47}},
    {{tiled, 16, 16, 32, 4, 2, 1, 4}, {0, 95, 206, 2, 25, 1720, 1060, 49}},
    {{tall, 128, 64, 8, 4}, {0, 1560, 0, 2930, 0, 300, 0, 86}},
    {{tall, 128, 64, 16, 3}, {150, 2100, 0, 5860, 0, 4400, 1000, 86}},
    {{deep, 8, 8, 512, 4}, {0, 0, 0, 3140, 0, 300, 1200, 27}},
    {{direct, 1, 1, 8, 8}, {0, 0, 123, 0, 174, 556, 494, 27}},
    {{small_batch, 4, 4, 1, 4}, {0, 0, 3, 133, 31, 300, 0, 73}},
};
}  // namespace gemm_kernels

/// For A and B of type `operands`: C's own, or a narrower one that MMA units take.
constexpr std::span<const GemmKernel> kernels_for(ScalarType inputs, ScalarType result,
                                                  bool has_double_mma) {
  using namespace gemm_kernels;
  using Kernels = std::span<const GemmKernel>;
  // The tiled ones sum in double anyway, and widen the sums as they leave.
  if (inputs == ScalarType::float32 && result != inputs) return Kernels(float32).first(5);
  if (inputs == ScalarType::float64 && result != inputs) return Kernels(float64).first(6);
  switch (inputs) {
    case ScalarType::float32:
      return has_double_mma ? Kernels(float32) : plain_float32;
    case ScalarType::float64:
      return has_double_mma ? Kernels(float64) : plain_float64;
    case ScalarType::complex64:
      return has_double_mma ? Kernels(complex64) : plain_complex64;
    case ScalarType::complex128:
      return has_double_mma ? Kernels(complex128) : plain_complex128;
    default:
      return halves;
  }
}

}  // namespace longstride::detail::gemm
