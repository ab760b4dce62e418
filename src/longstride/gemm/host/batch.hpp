#pragma once

#include <longstride/gemm/host/gemm.hpp>

namespace longstride::detail {

/// How host threads share a batch: each takes whole products.
class HostBatch {
 public:
  HostBatch(const Product& batch, const HostExecutor& host, arch::InstructionSet set);

  /// If not, the products are few and large, and all threads should share each in turn.
  [[nodiscard]] bool is_balanced() const;
  [[nodiscard]] Index panel_bytes() const { return workers_ * bytes_per_worker_; }
  void run(std::byte* panels) const;

 private:
  Product batch_;
  const HostExecutor& host_;
  arch::InstructionSet set_;
  Index workers_;
  Index bytes_per_worker_;
};

}  // namespace longstride::detail
