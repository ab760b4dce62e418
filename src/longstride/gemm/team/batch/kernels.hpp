#pragma once

// The kernels for batches that a GPU build has.

#include <span>

#include <longstride/base/scalar_type.hpp>

namespace longstride::detail::gemm {

inline constexpr int batch_threads = 128;
/// Those that share an MMA instruction whose fragments have 8 rows.
inline constexpr int batch_mma_lanes = 32;

/// A share is what a thread sums, or with MMA a warp.
struct BatchShape {
  int rows;  ///< Of a share.
  int columns;
  int teams_per_processor;
  bool uses_mma = false;

  [[nodiscard]] constexpr int shares_at_once() const {
    return uses_mma ? batch_threads / batch_mma_lanes : batch_threads;
  }

  /// A team's part of the largest processors' scratch memory.
  [[nodiscard]] constexpr int scratch_bytes() const {
    return smaller(45 * 1024, (228 / teams_per_processor - 3) * 1024);
  }
};

/// Those with MMA come last.
namespace batch_lists {

inline constexpr BatchShape float32[] = {{3, 3, 8}, {4, 4, 8}, {5, 5, 6}, {7, 7, 4}, {8, 8, 4}};
inline constexpr BatchShape float64[] = {{2, 2, 8}, {4, 4, 5}, {5, 5, 4}, {32, 24, 4, true}};
inline constexpr BatchShape complex64[] = {{2, 2, 8}, {4, 4, 5}, {5, 5, 4}};
inline constexpr BatchShape complex128[] = {{2, 2, 8}, {3, 3, 5}, {4, 4, 4}, {16, 24, 4, true}};

}  // namespace batch_lists

constexpr std::span<const BatchShape> batch_kernels(ScalarType result, bool has_mma) {
  std::span<const BatchShape> all = batch_lists::float32;
  if (result == ScalarType::float64) all = batch_lists::float64;
  if (result == ScalarType::complex64) all = batch_lists::complex64;
  if (result == ScalarType::complex128) all = batch_lists::complex128;
  return all.back().uses_mma && !has_mma ? all.first(all.size() - 1) : all;
}

}  // namespace longstride::detail::gemm
