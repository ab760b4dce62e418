#pragma once

// Products that share B are one product, if their rows lie evenly in memory. So are those that
// share A, by their columns.

#include <optional>

#include <longstride/gemm/product.hpp>

namespace longstride::detail::gemm {

/// One matrix of all rows, with either the rows of a matrix or the matrices as neighbours.
inline std::optional<Operand> stacked(const Operand& batch, bool by_matrix) {
  const Axis& inner = by_matrix ? batch.rows : batch.matrices;
  const Axis& outer = by_matrix ? batch.matrices : batch.rows;
  const bool is_even =
      outer.extent == 1 || outer.stride == saturating_product(inner.extent, inner.stride);
  if (!is_even || batch.rows.selection != nullptr) return {};
  Operand matrix = batch.matrix(0);
  matrix.rows = {inner.extent * outer.extent, inner.stride};
  return matrix;
}

inline Product folded(const Product& given) {
  if (given.count() == 1) return given;
  for (const bool shares_a : {false, true}) {
    const Product product = shares_a ? given.transposed() : given;
    if (product.b.matrices.stride != 0 || product.a.matrices.extent == 1) continue;
    for (const bool by_matrix : {false, true}) {
      const auto a = stacked(product.a, by_matrix);
      const auto c = stacked(product.c, by_matrix);
      if (!a || !c) continue;
      const Product whole(*a, product.b.matrix(0), *c, given.alpha, given.beta, given.in_place);
      return shares_a ? whole.transposed() : whole;
    }
  }
  return given;
}

}  // namespace longstride::detail::gemm
