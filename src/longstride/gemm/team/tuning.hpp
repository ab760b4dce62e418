#pragma once

// The kernels that a GPU build has, and what each costs.

#include <span>

#include <longstride/base/scalar_type.hpp>

namespace longstride::detail {

enum class GemmMethod : std::uint8_t { tiled, tall, deep, direct, small_batch };

/// What a team takes at once. In direct and small_batch, what a thread takes.
struct KernelShape {
  GemmMethod method;
  int rows;
  int columns;
  int depth;
  int teams_per_processor;
  int stages = 2;
  int warps_across = 1;
  int warps_deep = 1;
  int warps = 4;
};

/// In nanoseconds, fitted to an H100. Only their ratios matter. See estimate.hpp.
struct KernelCost {
  float team;         ///< A processor's time to start a team,
  float result;       ///< to write a full tile,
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

inline constexpr int direct_threads = 128;
constexpr int small_batch_threads(const KernelShape& shape) { return 32 * shape.warps; }
constexpr int small_batch_scratch(int teams_per_processor) {
  return teams_per_processor > 6 ? 24 * 1024 : teams_per_processor > 4 ? 34 * 1024 : 45 * 1024;
}

namespace gemm_kernels {
using enum GemmMethod;
// TABLES
inline constexpr GemmKernel float64[] = {
    {{tiled, 128, 64, 8, 2, 3, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{tiled, 128, 32, 8, 3, 3, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 64, 32, 16, 4, 3, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 128, 16, 16, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 32, 32, 32, 4, 2, 1, 4}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 64, 4, 2, 1, 4}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tall, 256, 64, 4, 4, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{tall, 256, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{tall, 128, 64, 16, 4, 2, 1, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 128, 128, 8, 1, 2, 2, 1, 8}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{direct, 1, 1, 8, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{direct, 1, 8, 1, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{direct, 4, 4, 1, 5}, {20, 10, 5, 8, 0, 500, 300, 45}},
    {{direct, 2, 2, 2, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{small_batch, 4, 4, 1, 4, 2, 1, 1, 4}, {300, 300, 10, 32, 0, 2000, 20, 45}},
    {{small_batch, 3, 3, 1, 6, 2, 1, 1, 4}, {300, 300, 10, 18, 0, 2000, 20, 45}},
    {{small_batch, 4, 4, 1, 3, 2, 1, 1, 8}, {300, 300, 10, 32, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel float32[] = {
    {{tiled, 128, 64, 16, 2, 3, 1, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{tiled, 64, 64, 32, 3, 2, 2, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{tiled, 64, 32, 32, 4, 3, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{tiled, 128, 16, 32, 4, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{tiled, 32, 32, 64, 4, 2, 1, 4}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 64, 4, 2, 1, 4}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tall, 256, 64, 4, 4, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{tall, 256, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{tall, 128, 64, 32, 3, 2, 1, 1}, {100, 300, 30, 1310, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 128, 128, 16, 1, 2, 2, 1, 8}, {100, 300, 30, 1310, 0, 2000, 400, 45}},
    {{direct, 1, 1, 8, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{direct, 1, 8, 1, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{direct, 4, 4, 1, 5}, {20, 10, 5, 8, 0, 500, 300, 45}},
    {{direct, 2, 2, 2, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{small_batch, 4, 4, 1, 4, 2, 1, 1, 4}, {300, 300, 10, 32, 0, 2000, 20, 45}},
    {{small_batch, 3, 3, 1, 6, 2, 1, 1, 4}, {300, 300, 10, 18, 0, 2000, 20, 45}},
    {{small_batch, 4, 4, 1, 8, 2, 1, 1, 4}, {300, 300, 10, 32, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel complex128[] = {
    {{tiled, 64, 64, 8, 2, 2, 2, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 64, 32, 8, 3, 3, 1, 1}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tiled, 128, 16, 8, 3, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tiled, 64, 8, 16, 4, 2, 1, 1}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 32, 4, 2, 1, 4}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tall, 128, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{direct, 1, 1, 4, 8}, {20, 10, 5, 2, 0, 500, 300, 45}},
    {{direct, 1, 8, 1, 5}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{direct, 4, 4, 1, 3}, {20, 10, 5, 8, 0, 500, 300, 45}},
    {{direct, 2, 2, 2, 5}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{small_batch, 2, 2, 1, 4, 2, 1, 1, 4}, {300, 300, 10, 8, 0, 2000, 20, 45}},
    {{small_batch, 3, 3, 1, 4, 2, 1, 1, 4}, {300, 300, 10, 18, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel complex64[] = {
    {{tiled, 64, 64, 16, 2, 2, 2, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{tiled, 64, 32, 16, 3, 3, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 128, 16, 16, 3, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 64, 8, 32, 4, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 64, 4, 2, 1, 4}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tall, 128, 64, 4, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tall, 128, 64, 16, 3, 2, 1, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{direct, 1, 1, 8, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{direct, 1, 8, 1, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{direct, 4, 4, 1, 5}, {20, 10, 5, 8, 0, 500, 300, 45}},
    {{direct, 2, 2, 2, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{small_batch, 4, 4, 1, 4, 2, 1, 1, 4}, {300, 300, 10, 32, 0, 2000, 20, 45}},
    {{small_batch, 3, 3, 1, 6, 2, 1, 1, 4}, {300, 300, 10, 18, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel halves[] = {
    {{tiled, 128, 128, 32, 2, 2, 2, 1}, {100, 300, 30, 2621, 0, 2000, 400, 45}},
    {{tiled, 128, 64, 32, 3, 2, 2, 1}, {100, 300, 30, 1310, 0, 2000, 400, 45}},
    {{tiled, 32, 32, 128, 4, 2, 1, 4}, {100, 300, 30, 655, 0, 2000, 400, 45}},
};
inline constexpr GemmKernel plain_float64[] = {
    {{tiled, 128, 64, 8, 2, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{tiled, 64, 32, 16, 3, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 32, 4, 2, 1, 4}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tall, 256, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{direct, 1, 1, 8, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{small_batch, 4, 4, 1, 4}, {300, 300, 10, 32, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel plain_float32[] = {
    {{tiled, 128, 128, 8, 2, 2, 2, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{tiled, 64, 32, 16, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 64, 4, 2, 1, 4}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tall, 256, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{direct, 1, 1, 8, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{small_batch, 4, 4, 1, 4}, {300, 300, 10, 32, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel plain_complex128[] = {
    {{tiled, 64, 64, 8, 2, 2, 2, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 64, 16, 8, 3, 2, 1, 1}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 32, 3, 2, 1, 4}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tall, 128, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{direct, 1, 1, 4, 8}, {20, 10, 5, 2, 0, 500, 300, 45}},
    {{small_batch, 2, 2, 1, 4}, {300, 300, 10, 8, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel plain_complex64[] = {
    {{tiled, 64, 64, 8, 3, 2, 2, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 64, 16, 16, 4, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 32, 4, 2, 1, 4}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tall, 128, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{direct, 1, 1, 8, 8}, {20, 10, 5, 4, 0, 500, 300, 45}},
    {{small_batch, 4, 4, 1, 4}, {300, 300, 10, 32, 0, 2000, 20, 45}},
};
// END
}  // namespace gemm_kernels

/// For A and B of type `factors`: C's own, or a narrower one that matrix units take.
constexpr std::span<const GemmKernel> kernels_for(ScalarType factors, ScalarType result,
                                                  bool on_matrix_units) {
  using namespace gemm_kernels;
  using Kernels = std::span<const GemmKernel>;
  // These sum in double anyway.
  if (factors == ScalarType::float32 && result != factors) return Kernels(float32).first(2);
  switch (factors) {
    case ScalarType::float32:
      return on_matrix_units ? Kernels(float32) : plain_float32;
    case ScalarType::float64:
      return on_matrix_units ? Kernels(float64) : plain_float64;
    case ScalarType::complex64:
      return on_matrix_units ? Kernels(complex64) : plain_complex64;
    case ScalarType::complex128:
      return on_matrix_units ? Kernels(complex128) : plain_complex128;
    default:
      return halves;
  }
}

}  // namespace longstride::detail
