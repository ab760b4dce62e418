#pragma once

#include <memory>

#include <longstride/core/buffer.hpp>
#include <longstride/core/home.hpp>
#include <longstride/core/index_array.hpp>
#include <longstride/gemm/product.hpp>

namespace longstride::detail::gemm {

/// A checked list of indices, and what the host needs to know about it.
struct SelectedIndices {
  Buffer indices;
  Index count = 0;
  Index extent = 0;
  Span bounds;          ///< From the least index to just past the greatest.
  Index repeated = -1;  ///< An index that occurs twice, if any.
  Home home;
};

/// `step` is the distance between the given indices, in elements. Waits for `exec`.
template <class Exec>
std::shared_ptr<const SelectedIndices> select_indices(const Exec& exec, IndexArray given,
                                                      Index step, Index count, Index extent);

/// An operand as the caller gave it, with its selections kept alive.
struct SelectedOperand {
  Operand operand;
  std::shared_ptr<const SelectedIndices> rows;
  std::shared_ptr<const SelectedIndices> columns;
  bool is_batch = false;  ///< It has rank 3, even if that is one matrix.

  [[nodiscard]] SelectedOperand transposed() const {
    return {operand.transposed(), columns, rows, is_batch};
  }

  /// `function` is "rows", or "columns" for an operand that was transposed to get here.
  [[nodiscard]] SelectedOperand with_rows(const char* function,
                                          std::shared_ptr<const SelectedIndices> chosen) const;
};

}  // namespace longstride::detail::gemm
