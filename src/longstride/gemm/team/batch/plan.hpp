#pragma once

// Chooses a kernel for a batch and the block that a team takes. Addresses play no part.

#include <optional>
#include <vector>

#include <longstride/gemm/team/batch/layout.hpp>

namespace longstride::detail::gemm {

struct BatchDevice {
  Index processors;
  bool has_mma;
};

struct BatchPlan {
  int kernel;       ///< Among batch_kernels().
  bool transposed;  ///< The kernel is given the transpose of the product.
  BatchBlock block;
  double nanoseconds;
};

/// Empty for a single product, for selected operands and for large matrices.
std::optional<BatchPlan> plan_batch(const Product& product, const BatchDevice& device);

/// All that plan_batch() chooses from.
std::vector<BatchPlan> batch_candidates(const Product& product, const BatchDevice& device);

/// Whether the matrices are so small that no other kernel is worth an estimate.
bool suits_only_batch_kernels(const Product& product);

}  // namespace longstride::detail::gemm
