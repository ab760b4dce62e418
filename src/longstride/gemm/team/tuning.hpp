#pragma once

// The kernels that a GPU build has, and what each costs.

#include <span>

#include <longstride/base/scalar_type.hpp>

namespace longstride::detail {

enum class GemmMethod : std::uint8_t { tiled, tall, deep, small_batch };

/// What a team takes at once. In small_batch, the rows and columns are those of a thread.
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
  float by_depth;     ///< and for a step if k is A's fastest axis.
  float first_delay;  ///< What a team waits for, however idle its processor: once,
  float step_delay;   ///< and in each step.
  float kilobyte;     ///< Of a processor's share of the operands, through memory.
};

struct GemmKernel {
  KernelShape shape;
  KernelCost cost;
};

inline constexpr int small_batch_threads = 256;
constexpr int small_batch_scratch(int teams_per_processor) {
  return teams_per_processor > 4 ? 24 * 1024 : 45 * 1024;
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
    {{small_batch, 4, 4, 1, 3, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 20, 45}},
    {{small_batch, 2, 2, 1, 6, 2, 1, 1}, {100, 300, 30, 20, 0, 2000, 20, 45}},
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
    {{small_batch, 4, 4, 1, 4, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 20, 45}},
    {{small_batch, 2, 2, 1, 6, 2, 1, 1}, {100, 300, 30, 20, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel complex128[] = {
    {{tiled, 64, 64, 8, 2, 2, 2, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 64, 32, 8, 3, 3, 1, 1}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tiled, 128, 16, 8, 3, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tiled, 64, 8, 16, 4, 2, 1, 1}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 32, 4, 2, 1, 4}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tall, 128, 64, 4, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tall, 128, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{small_batch, 4, 4, 1, 1, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 20, 45}},
    {{small_batch, 2, 2, 1, 4, 2, 1, 1}, {100, 300, 30, 20, 0, 2000, 20, 45}},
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
    {{small_batch, 4, 4, 1, 3, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 20, 45}},
    {{small_batch, 2, 2, 1, 6, 2, 1, 1}, {100, 300, 30, 20, 0, 2000, 20, 45}},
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
    {{small_batch, 4, 4, 1, 3, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel plain_float32[] = {
    {{tiled, 128, 128, 8, 2, 2, 2, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{tiled, 64, 32, 16, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 64, 4, 2, 1, 4}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tall, 256, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 655, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{small_batch, 4, 4, 1, 4, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel plain_complex128[] = {
    {{tiled, 64, 64, 8, 2, 2, 2, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 64, 16, 8, 3, 2, 1, 1}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 32, 3, 2, 1, 4}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tall, 128, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{small_batch, 2, 2, 1, 4, 2, 1, 1}, {100, 300, 30, 20, 0, 2000, 20, 45}},
};
inline constexpr GemmKernel plain_complex64[] = {
    {{tiled, 64, 64, 8, 3, 2, 2, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{tiled, 64, 16, 16, 4, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 400, 45}},
    {{tiled, 16, 16, 32, 4, 2, 1, 4}, {100, 300, 30, 40, 0, 2000, 400, 45}},
    {{tall, 128, 64, 8, 4, 2, 1, 1}, {100, 300, 30, 327, 0, 2000, 400, 45}},
    {{deep, 8, 8, 512, 4, 2, 1, 1}, {100, 300, 30, 163, 0, 2000, 400, 45}},
    {{small_batch, 4, 4, 1, 3, 2, 1, 1}, {100, 300, 30, 81, 0, 2000, 20, 45}},
};
// END
}  // namespace gemm_kernels

/// For A and B of type `factors`, which is C's own or a half type.
constexpr std::span<const GemmKernel> kernels_for(ScalarType factors, bool on_matrix_units) {
  using namespace gemm_kernels;
  using Kernels = std::span<const GemmKernel>;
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
