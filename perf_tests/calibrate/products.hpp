#pragma once

#include <array>

#include <longstride/gemm/product.hpp>
#include "generators/random.hpp"

namespace longstride::calibration {

/// The most bytes of an operand.
inline constexpr Index operand_room = Index{2} << 30;

/// Product `number` of a cycle through the types and the kinds of shape. A, B and C begin at
/// `starts`.
detail::gemm::Product draw_product(Index number, generators::Random& random, bool has_half_mma,
                                   std::array<std::byte*, 3> starts);

}  // namespace longstride::calibration
