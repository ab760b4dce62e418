#pragma once

#include <longstride/gemm/host/kernels.hpp>

namespace longstride::detail::gemm {

/// One thread's part of a batch in which each lane of a vector has a product of its own. It takes
/// a slab of products at a time, and cuts large ones into blocks.
class InterleavedLoops {
 public:
  InterleavedLoops(const HostKernels& kernels, const Product& batch);

  [[nodiscard]] Index bytes() const { return a_.bytes + b_.bytes + c_.bytes; }
  void run(Span matrices, std::byte* room) const;

 private:
  /// An operand, and a buffer for one block of it. There each element of the block has a line,
  /// with a place for each matrix of the slab.
  struct Buffered {
    Operand operand;
    Index line_bytes = 0;
    Index bytes = 0;  ///< Or 0, if the operand is used where it lies.
  };

  [[nodiscard]] Walk in_memory(const Operand& operand, Span slab, Span rows, Span columns) const;
  [[nodiscard]] Walk read(const Buffered& input, Span slab, Span rows, Span k_range, bool is_there,
                          std::byte* room) const;
  void multiply_block(Tiles first, Span slab, Span rows, Span columns, std::byte* sums) const;
  void multiply_tiles(const Tiles& first, Index rows, Index columns) const;

  const HostKernels& kernels_;
  const Product& batch_;
  Index element_;
  Index slab_;
  Buffered a_;
  Buffered b_;  ///< Transposed, so that its columns are the steps of k too.
  Buffered c_;
};

}  // namespace longstride::detail::gemm
