#pragma once

// The kernels that a GPU build has. After a change, run scripts/calibrate.

#include <cstdint>
#include <span>

#include <longstride/base/scalar_type.hpp>

namespace longstride::detail::gemm {

enum class Method : std::uint8_t { tiled, tall, deep, matrix_vector, direct };

inline constexpr const char* method_names[] = {"tiled", "tall", "deep", "matrix_vector", "direct"};

/// What a team takes at once. From matrix_vector on, what a thread takes.
struct KernelShape {
  Method method;
  int rows;
  int columns;
  int k;
  int teams_per_processor;
  // Only for the tiled method.
  int stages = 2;
  int warps_across = 1;
  int warps_k = 1;  ///< That share each element of C, and take turns along k.
  int warps = 4;
};

inline constexpr int matrix_vector_threads = 256;
inline constexpr int direct_threads = 128;

/// By the type of A and B. The simt ones serve a device without MMA in double. Tiled kernels come
/// first.
namespace kernel_lists {

using enum Method;

inline constexpr KernelShape float64[] = {
    {tiled, 128, 64, 8, 2, 3, 2, 1, 8},
    {tiled, 64, 64, 16, 4, 2, 2},
    {tiled, 128, 32, 8, 4, 3},
    {tiled, 64, 32, 16, 4, 3},
    {tiled, 128, 16, 16, 4},
    {tiled, 32, 32, 32, 4, 2, 1, 4},
    {tiled, 16, 16, 64, 4, 2, 1, 4},
    {tall, 256, 64, 4, 4},
    {tall, 256, 64, 8, 4},
    {tall, 128, 64, 16, 4},
    {tall, 64, 64, 32, 4},
    {deep, 8, 8, 512, 4},
    {matrix_vector, 4, 1, 4, 4},
    {matrix_vector, 1, 1, 8, 4},
    {direct, 1, 1, 8, 8},
    {direct, 1, 8, 1, 8},
    {direct, 4, 4, 1, 5},
    {direct, 2, 2, 2, 8},
};

inline constexpr KernelShape float32[] = {
    {tiled, 128, 64, 16, 2, 3, 2, 1, 8},
    {tiled, 128, 32, 16, 4, 3},
    {tiled, 64, 64, 16, 4, 3, 2},
    {tiled, 128, 16, 32, 4},
    {tiled, 32, 32, 64, 4, 2, 1, 4},
    {tiled, 16, 16, 64, 4, 2, 1, 4},
    {tall, 256, 64, 4, 4},
    {tall, 256, 64, 8, 4},
    {tall, 128, 64, 32, 3},
    {deep, 8, 8, 512, 4},
    {matrix_vector, 4, 1, 8, 4},
    {matrix_vector, 1, 1, 16, 4},
    {direct, 1, 1, 8, 8},
    {direct, 1, 8, 1, 8},
    {direct, 4, 4, 1, 5},
    {direct, 2, 2, 2, 8},
};

inline constexpr KernelShape complex128[] = {
    {tiled, 64, 64, 8, 2, 2},
    {tiled, 64, 32, 8, 3, 3},
    {tiled, 128, 16, 8, 3},
    {tiled, 64, 16, 16, 4},
    {tiled, 32, 32, 16, 3, 2, 1, 2},
    {tiled, 16, 16, 32, 4, 2, 1, 4},
    {tall, 128, 64, 8, 4},
    {deep, 8, 8, 512, 4},
    {matrix_vector, 4, 1, 2, 4},
    {matrix_vector, 1, 1, 4, 4},
    {direct, 1, 1, 4, 8},
    {direct, 1, 8, 1, 5},
    {direct, 4, 4, 1, 3},
    {direct, 2, 2, 2, 5},
};

inline constexpr KernelShape complex64[] = {
    {tiled, 64, 64, 16, 2, 2, 2, 1, 8},
    {tiled, 64, 32, 16, 4, 3},
    {tiled, 128, 16, 16, 3},
    {tiled, 64, 8, 32, 4},
    {tiled, 16, 16, 64, 4, 2, 1, 4},
    {tall, 128, 64, 8, 4},
    {deep, 8, 8, 512, 4},
    {matrix_vector, 4, 1, 4, 4},
    {matrix_vector, 1, 1, 8, 4},
    {direct, 1, 1, 8, 8},
    {direct, 1, 8, 1, 8},
    {direct, 4, 4, 1, 5},
    {direct, 2, 2, 2, 8},
};

inline constexpr KernelShape halves[] = {
    {tiled, 128, 128, 32, 2, 2, 2},
    {tiled, 128, 64, 32, 3, 2, 2},
    {tiled, 32, 32, 128, 4, 2, 1, 4},
};

inline constexpr KernelShape simt_float64[] = {
    {tiled, 128, 64, 8, 2},      {tiled, 64, 32, 16, 3},      {tiled, 16, 16, 32, 4, 2, 1, 4},
    {tall, 256, 64, 8, 4},       {tall, 128, 64, 32, 3},      {deep, 8, 8, 512, 4},
    {matrix_vector, 4, 1, 4, 4}, {matrix_vector, 1, 1, 8, 4}, {direct, 1, 1, 8, 8},
};

inline constexpr KernelShape simt_float32[] = {
    {tiled, 128, 128, 8, 2, 2, 2}, {tiled, 64, 32, 16, 4},       {tiled, 16, 16, 64, 4, 2, 1, 4},
    {tall, 256, 64, 8, 4},         {tall, 128, 64, 32, 3},       {deep, 8, 8, 512, 4},
    {matrix_vector, 4, 1, 8, 4},   {matrix_vector, 1, 1, 16, 4}, {direct, 1, 1, 8, 8},
};

inline constexpr KernelShape simt_complex128[] = {
    {tiled, 64, 64, 8, 2, 2, 2}, {tiled, 64, 16, 8, 3},       {tiled, 16, 16, 32, 3, 2, 1, 4},
    {tall, 128, 64, 8, 4},       {tall, 128, 64, 16, 2},      {deep, 8, 8, 512, 4},
    {matrix_vector, 4, 1, 2, 4}, {matrix_vector, 1, 1, 4, 4}, {direct, 1, 1, 4, 8},
};

inline constexpr KernelShape simt_complex64[] = {
    {tiled, 64, 64, 8, 3, 2, 2}, {tiled, 64, 16, 16, 4},      {tiled, 16, 16, 32, 4, 2, 1, 4},
    {tall, 128, 64, 8, 4},       {tall, 128, 64, 16, 3},      {deep, 8, 8, 512, 4},
    {matrix_vector, 4, 1, 4, 4}, {matrix_vector, 1, 1, 8, 4}, {direct, 1, 1, 8, 8},
};

}  // namespace kernel_lists

/// For A and B of type `inputs`: C's own, or a narrower one that MMA units take.
constexpr std::span<const KernelShape> kernels_for(ScalarType inputs, ScalarType result,
                                                   bool has_double_mma) {
  using namespace kernel_lists;
  using Kernels = std::span<const KernelShape>;
  Kernels all = halves;
  if (inputs == ScalarType::float32) all = has_double_mma ? Kernels(float32) : simt_float32;
  if (inputs == ScalarType::float64) all = has_double_mma ? Kernels(float64) : simt_float64;
  if (inputs == ScalarType::complex64) all = has_double_mma ? Kernels(complex64) : simt_complex64;
  if (inputs == ScalarType::complex128)
    all = has_double_mma ? Kernels(complex128) : simt_complex128;
  if (inputs == result) return all;
  // Only the tiled ones widen their sums as they leave.
  std::size_t count = 0;
  while (count < all.size() && all[count].method == Method::tiled) ++count;
  return all.first(count);
}

}  // namespace longstride::detail::gemm
