#pragma once

#include <cstddef>

#include <longstride/arch/host/instruction_set.hpp>
#include <longstride/core/host_executor.hpp>
#include <longstride/gemm/host/blocking.hpp>
#include <longstride/gemm/product.hpp>

namespace longstride::detail::gemm {

/// How many threads are worth waking for what takes one core `cycles`.
Index workers_for_cycles(const HostExecutor& host, double cycles);

/// How host threads share a product: a grid over C, times parts of k. Each thread packs its own
/// panels, so none waits for another.
class HostGemm {
 public:
  HostGemm(const Product& product, const HostExecutor& host, arch::InstructionSet set);

  /// The product that was given, or its transpose if that suits the micro-kernels better.
  [[nodiscard]] const Product& product() const { return product_; }
  [[nodiscard]] const Blocking& blocking() const { return blocking_; }
  [[nodiscard]] Index splits() const { return splits_; }
  [[nodiscard]] Index panel_bytes() const {
    return tasks_down_ * tasks_across_ * splits_ * blocking_.bytes();
  }

  /// `target` is product(), or has partial sums as its C.
  void run(const Product& target, const SplitK& split, std::byte* panels) const;

 private:
  void share_among(Index workers);

  Product product_;
  const HostExecutor& host_;
  const HostKernels& kernels_;
  Blocking blocking_;
  Index tasks_down_ = 1;
  Index tasks_across_ = 1;
  Index splits_ = 1;
};

}  // namespace longstride::detail::gemm
