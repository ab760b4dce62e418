#pragma once

// A warp's tile of C, in registers. Lanes form groups along the rows, the columns and k.
// At each step a lane gives A and B at its own k, for its own row group and column group.

#include <longstride/core/teams.hpp>
#include <longstride/gemm/elements.hpp>

namespace longstride::detail::gemm {

/// Every type goes through the double-precision MMA units, if there are any: they outrun the
/// float units, and lose no precision as TF32 would.
template <class Team, class Scalar>
using SumOn = std::conditional_t<Team::has_double_mma, Wide<Scalar>, Scalar>;

/// The layout of the MMA instruction. No two lanes give the same element.
template <class Team>
struct FragmentLanes : Team::Fragments {
  using Base = typename Team::Fragments;

  LONGSTRIDE_INLINE static constexpr int result_group(int lane, int result) {
    return Base::result_column(Base::k_of(lane), result);
  }
};

/// A lane's share of Rows x Columns blocks of fragments.
template <class Team, class Scalar, int Rows, int Columns>
class WarpTile {
  using Lanes = FragmentLanes<Team>;
  static constexpr int results = Lanes::results;

 public:
  using Sum = SumOn<Team, Scalar>;
  static constexpr int pairs = (Rows + 1) / 2;

  LONGSTRIDE_INLINE explicit WarpTile(ImaginaryParts has) : has_(has) {}

  /// Adds four steps of k.
  LONGSTRIDE_INLINE void add_products(const Team& team, const Sum (&a)[Rows],
                                      const Sum (&b)[Columns]) {
    if constexpr (Team::has_double_mma) {
      LONGSTRIDE_UNROLL
      for (int r = 0; r < Rows; r += 2) {
        LONGSTRIDE_UNROLL
        for (int j = 0; j < Columns; ++j) {
          add_by_instruction(team, sums_[r / 2][j], a[r], Rows > 1 ? a[(r + 1) % Rows] : Sum{},
                             b[j]);
        }
      }
    } else {
      add_by_shuffles(team, a, b);
    }
  }

  /// The sum in block row r, and in column group Lanes::result_group(lane, result) of block j.
  LONGSTRIDE_INLINE Sum operator()(int r, int j, int result) const {
    const Pair& pair = sums_[r / 2][j];
    const int which = r % 2 * results + result;
    if constexpr (is_complex<Scalar>) {
      return {pair[0][which], pair[1][which]};
    } else {
      return pair[0][which];
    }
  }

 private:
  using Pair = RealOf<Sum>[is_complex<Scalar> ? 2 : 1][2 * results];

  LONGSTRIDE_INLINE void add_by_instruction(const Team& team, Pair& pair, const Sum& top,
                                            const Sum& bottom, const Sum& b) const {
    if constexpr (is_complex<Scalar>) {
      team.double_mma(pair[0], top.real(), bottom.real(), b.real());
      team.double_mma(pair[1], top.real(), bottom.real(), b.imag(), has_.b);
      team.double_mma(pair[0], top.imag(), bottom.imag(), -b.imag(), has_.both());
      team.double_mma(pair[1], top.imag(), bottom.imag(), b.real(), has_.a);
    } else {
      team.double_mma(pair[0], top, bottom, b);
    }
  }

  /// Stands in for the instruction: a lane fetches the four steps of k from the lanes that gave
  /// them.
  LONGSTRIDE_INLINE void add_by_shuffles(const Team& team, const Sum (&a)[Rows],
                                         const Sum (&b)[Columns]) {
    static_assert(std::is_base_of_v<arch::QuadFragments<Team::lanes>, Lanes>);
    LONGSTRIDE_UNROLL
    for (int step = 0; step < 4; ++step) {
      const int partner = team.lane() ^ step;
      Sum left[Rows]{};
      LONGSTRIDE_UNROLL
      for (int r = 0; r < Rows; ++r) {
        left[r] = step == 0 ? a[r] : team.shuffle(a[r], partner);
      }
      LONGSTRIDE_UNROLL
      for (int place = 0; place < Columns * results; ++place) {
        const int group = Lanes::result_group(team.lane(), place % results);
        const Sum right = team.shuffle(b[place / results], 4 * group + Lanes::k_of(partner));
        LONGSTRIDE_UNROLL
        for (int r = 0; r < Rows; ++r) {
          add_term(r, place / results, place % results, left[r], right);
        }
      }
    }
  }

  LONGSTRIDE_INLINE void add_term(int r, int j, int result, const Sum& a, const Sum& b) {
    Pair& pair = sums_[r / 2][j];
    const int which = r % 2 * results + result;
    if constexpr (is_complex<Scalar>) {
      pair[0][which] += a.real() * b.real();
      if (has_.b) pair[1][which] += a.real() * b.imag();
      if (has_.both()) pair[0][which] -= a.imag() * b.imag();
      if (has_.a) pair[1][which] += a.imag() * b.real();
    } else {
      pair[0][which] += a * b;
    }
  }

  ImaginaryParts has_;
  Pair sums_[pairs][Columns]{};
};

}  // namespace longstride::detail::gemm
