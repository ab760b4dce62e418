#pragma once

#include <longstride/base/hash.hpp>
#include <longstride/base/index.hpp>

namespace longstride::detail::transpose {

/// The sum of these over a matrix's entries is a hash of its pattern, in any order.
LONGSTRIDE_INLINE std::uint64_t hash_of_place(Index row, Index column) {
  return mix_bits(static_cast<std::uint64_t>(row) +
                  static_cast<std::uint64_t>(column) * golden_ratio_bits);
}

}  // namespace longstride::detail::transpose
