#pragma once

// Kernels with one thread for each element of C.

#include <longstride/gemm/elements.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// Numbers the elements of an operand, along the closer of its rows and columns first.
class ElementOrder {
 public:
  explicit ElementOrder(const Operand& operand)
      : is_transposed_(!operand.rows.is_closer_than(operand.columns)),
        operand_(is_transposed_ ? operand.transposed() : operand),
        rows_(operand_.rows.extent),
        columns_(operand_.columns.extent) {}

  LONGSTRIDE_INLINE std::byte* operator()(Index number) const {
    const Index row = rows_.take_digit(number);
    const Index column = columns_.take_digit(number);
    return operand_.at(row, column) + number * operand_.matrices.stride;
  }

  /// An operand of the same extents whose elements lie at `storage` in this order.
  [[nodiscard]] Operand packed_at(std::byte* storage) const {
    const Operand packed = operand_.packed_at(storage);
    return is_transposed_ ? packed.transposed() : packed;
  }

 private:
  bool is_transposed_;
  Operand operand_;
  Divisor rows_;
  Divisor columns_;
};

template <class Scalar, class Sum>
struct ScaleElements {
  Update<Scalar, Sum> update;
  ElementOrder c;

  LONGSTRIDE_INLINE void operator()(Index number) const {
    std::byte* element = c(number);
    update.store(element, update.beta_times_c(element));
  }
};

}  // namespace longstride::detail::gemm
