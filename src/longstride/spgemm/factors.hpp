#pragma once

#include <functional>

#include <longstride/base/hash.hpp>
#include <longstride/sparse/pattern_scan.hpp>

namespace longstride::detail::spgemm {

/// Two checked matrices without duplicates, as the kernels of a product get them.
struct Operands {
  Csr a;
  Csr b;
  Inspection a_pattern;
  Inspection b_pattern;

  /// See Probing.
  [[nodiscard]] std::uint64_t seed() const {
    return mix_bits(mix_bits(a_pattern.hash) + b_pattern.hash);
  }

  /// Whether each row of the product is a multiple of at most one sorted row of B.
  [[nodiscard]] bool only_scales() const {
    return a_pattern.longest_row <= 1 && b_pattern.is_ascending;
  }

  /// No row of the product has more products than this.
  [[nodiscard]] Index most_row_products() const {
    return smaller(saturating_product(a_pattern.longest_row, b_pattern.longest_row),
                   b_pattern.entry_count);
  }
};

struct ProductSize {
  Index multiplication_count = 0;
  Index entry_count = 0;
};

/// Allocates the offsets of a single product at its first call, and returns them. A plan has none.
using ResultOffsets = std::function<IndexArray()>;

/// What C holds when a numeric phase starts.
enum class Target : std::uint8_t {
  single_use,  ///< Nothing, and the plan ends with this product.
  fresh,       ///< Nothing.
  earlier      ///< The right offsets, and probably the right columns.
};

}  // namespace longstride::detail::spgemm
