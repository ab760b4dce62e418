#pragma once

#include <longstride/arch/teams.hpp>
#include <longstride/base/scalar.hpp>

namespace longstride::detail {

/// A lane's share of a 16 x 8 sum on the double-precision matrix units. Every type goes through
/// them: they outrun the float units, and lose no precision as TF32 would.
///
/// With g = lane / 4 and t = lane % 4, a lane gives rows g (top) and g + 8 (bottom) of A and column
/// g of B at depth t. It holds columns 2t and 2t + 1 of the top row, then of the bottom row.
template <class Scalar>
class WarpTile {
 public:
  using Value = Wide<Scalar>;

  template <class Team>
  LONGSTRIDE_INLINE void add_product(const Team& team, const Value& top, const Value& bottom,
                                     const Value& b) {
    if constexpr (is_complex<Scalar>) {
      team.multiply_add(sums_[0], top.real(), bottom.real(), b.real());
      team.multiply_add(sums_[1], top.real(), bottom.real(), b.imag());
      team.multiply_add(sums_[0], top.imag(), bottom.imag(), -b.imag());
      team.multiply_add(sums_[1], top.imag(), bottom.imag(), b.real());
    } else {
      team.multiply_add(sums_[0], top, bottom, b);
    }
  }

  LONGSTRIDE_INLINE Value operator()(int bottom, int second_column) const {
    const int which = 2 * bottom + second_column;
    if constexpr (is_complex<Scalar>) {
      return {sums_[0][which], sums_[1][which]};
    } else {
      return sums_[0][which];
    }
  }

 private:
  double sums_[is_complex<Scalar> ? 2 : 1][4]{};
};

}  // namespace longstride::detail
