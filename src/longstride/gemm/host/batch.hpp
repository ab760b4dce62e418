#pragma once

#include <cstdint>

#include <longstride/gemm/host/gemm.hpp>

namespace longstride::detail::gemm {

/// How host threads share a batch: each takes whole products, and one plan serves them all.
class HostBatch {
 public:
  enum class BatchMethod : std::uint8_t {
    interleaved,  ///< Each lane of a vector has a product of its own.
    slabs,        ///< A micro-kernel takes the same tile of many small products.
    blocks,       ///< One product after another, as if it were alone.
  };

  HostBatch(const Product& batch, const HostExecutor& host, arch::InstructionSet set);

  /// If not, the products are few and large, and all threads should share each in turn.
  [[nodiscard]] bool is_balanced() const { return is_balanced_; }
  [[nodiscard]] BatchMethod way() const { return method_; }
  [[nodiscard]] Index panel_bytes() const { return workers_ * bytes_per_worker_; }
  void run(std::byte* panels) const;

 private:
  void multiply(Span matrices, std::byte* room) const;

  Product batch_;
  const HostExecutor& host_;
  const HostKernels& kernels_;
  Blocking blocking_;
  BatchMethod method_ = BatchMethod::blocks;
  Index workers_ = 1;
  Index bytes_per_worker_ = 0;
  bool is_balanced_ = true;
};

}  // namespace longstride::detail::gemm
