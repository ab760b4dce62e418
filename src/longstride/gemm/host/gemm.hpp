#pragma once

#include <cstddef>

#include <longstride/arch/host/instruction_set.hpp>
#include <longstride/core/host_executor.hpp>
#include <longstride/gemm/product.hpp>

namespace longstride::detail {

/// How host threads share a product: a grid over C, times parts of k. Each thread packs its own
/// panels, so none waits for another.
class HostGemm {
 public:
  HostGemm(const Product& product, const HostExecutor& host, arch::InstructionSet set);

  /// The product that was given, or its transpose if that suits the micro-kernel better.
  [[nodiscard]] const Product& product() const { return product_; }
  [[nodiscard]] Index parts() const { return parts_; }
  [[nodiscard]] Index panel_bytes() const;

  /// `target` is product(), or has partial sums as its C.
  void run(const Product& target, const DepthSplit& split, std::byte* panels) const;

 private:
  [[nodiscard]] Index bytes_of_a() const;
  [[nodiscard]] Index bytes_of_b() const;

  Product product_;
  const HostExecutor& host_;
  arch::InstructionSet set_;
  Index tasks_down_ = 1;
  Index tasks_across_ = 1;
  Index parts_ = 1;
};

}  // namespace longstride::detail
