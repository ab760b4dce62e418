#pragma once

#include <longstride/gemm/host/kernels.hpp>

namespace longstride::detail::gemm {

/// One thread's part of a batch of small products. It takes as many as the first-level cache holds,
/// a slab, and one call of a micro-kernel makes the same tile of them all.
class SlabLoops {
 public:
  static bool can_take(const HostKernels& kernels, const Product& batch);

  SlabLoops(const HostKernels& kernels, const Product& batch);

  /// A rough time for one product.
  [[nodiscard]] double cycles() const;
  [[nodiscard]] Index bytes() const { return a_.bytes() + b_.bytes(); }
  void run(Span matrices, std::byte* room) const;

 private:
  /// A or B. When it is packed, the matrices of a slab stand one above the other.
  struct Source {
    const Operand& operand;
    Index packed_column_bytes;  ///< Or 0, if it is read where it lies.

    [[nodiscard]] Index bytes() const { return packed_column_bytes * operand.columns.extent; }
  };

  [[nodiscard]] Source source(const Operand& operand, bool packs) const;
  void pack(const Source& source, Span matrices, std::byte* room) const;
  void multiply(const Tiles& first) const;

  const HostKernels& kernels_;
  const Product& batch_;
  Index element_;
  Index slab_;
  Source a_;
  Source b_;
};

}  // namespace longstride::detail::gemm
