#pragma once

#include <cstdint>

#include <longstride/gemm/selected.hpp>

namespace longstride::detail::gemm {

/// Throws unless every operand that the product uses is allocated, and every selection lies in
/// `home`.
void check_memory(const Home& home, const Parts& alpha, const SelectedOperand& a,
                  const SelectedOperand& b, const SelectedOperand& c);

/// Throws unless the extents fit and every element of C is a different one.
void check_shapes(const SelectedOperand& a, const SelectedOperand& b, const SelectedOperand& c);

enum class Aliasing : std::uint8_t { none, in_place, undecided };

/// Throws OverlapError if C is proven to share elements with A or B, other than in place.
Aliasing check_aliasing(const SelectedOperand& a, const SelectedOperand& b,
                        const SelectedOperand& c);

}  // namespace longstride::detail::gemm
