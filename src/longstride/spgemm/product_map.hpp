#pragma once

#include <longstride/sparse/group_marks.hpp>

namespace longstride::detail::spgemm {

/// Every multiplication of a product, in the order of the entries of C that they are added to.
struct ProductMap {
  /// Each is an entry of A, and in its lowest `shift` bits a place in the row of B that this meets.
  IndexBuffer words;
  /// Where that row begins, for each entry of A. As wide as the words.
  IndexBuffer b_starts;
  int shift = 0;
  MarkedRepeats sums;

  [[nodiscard]] bool is_empty() const { return sums.merged_count == 0; }
};

}  // namespace longstride::detail::spgemm
