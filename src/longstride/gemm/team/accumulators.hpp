#pragma once

// A warp's Rows x Columns sums in the tiled kernel, for each kind of arithmetic. All three offer:
//
//   Element, PanelOf<Width, TileK>  what the panels hold, and how
//   step, granule                   the steps of k that it adds at once; the columns it can omit
//   start_in_a(), start_in_b()      a lane's first place in the panels
//   for_each<First, End>()          visits the lane's sums in these columns
//   Word, words, word()             the same sums as plain numbers, in any order
//
// Those for MMA units read() half a step into Fragments, and multiply() them later, for the
// first `columns` columns. In between they call meanwhile(which, count), to hide other work there.

#include <longstride/gemm/elements.hpp>
#include <longstride/gemm/team/panel.hpp>

namespace longstride::detail::gemm {

/// Every type goes through the double-precision MMA units: they outrun the float units, and lose
/// no precision as TF32 would.
template <class Team, class Scalar, int Rows, int Columns>
class DoubleMmaAccumulators {
  using Lanes = typename Team::Fragments;
  using Sum = Wide<Scalar>;
  static constexpr int side = Lanes::side;
  static constexpr int results = Lanes::results;
  static constexpr int pairs = Rows / (2 * side);
  static constexpr int blocks = Columns / side;
  static constexpr int parts = is_complex<Scalar> ? 2 : 1;
  /// An MMA instruction that a predicate turns off still takes its time. A branch round it pays
  /// only where a block of columns has many of them, and no conversion to wait for.
  static constexpr bool branches = sizeof(Scalar) == 16;

 public:
  using Element = Scalar;
  template <int Width, int TileK>
  using PanelOf = Panel<Scalar, Width, TileK, 32, true>;
  static constexpr int step = 8;
  static constexpr int granule = side;

  template <class A>
  LONGSTRIDE_INLINE static int start_in_a(bool k_major, int lane) {
    return A::place(k_major, Lanes::group(lane), Lanes::k_of(lane));
  }
  template <class B>
  LONGSTRIDE_INLINE static int start_in_b(bool k_major, int lane) {
    return start_in_a<B>(k_major, lane);
  }

  struct Fragments {
    Scalar left[2 * pairs];
    Scalar right[blocks];
  };

  template <class A, class B>
  LONGSTRIDE_INLINE static void read(const Team&, const PanelReader<A>& a, const PanelReader<B>& b,
                                     Fragments& fragments) {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < 2 * pairs; ++i) fragments.left[i] = a.start[i * a.block_stride];
    LONGSTRIDE_UNROLL
    for (int j = 0; j < blocks; ++j) fragments.right[j] = b.start[j * b.block_stride];
  }

  template <class Meanwhile>
  LONGSTRIDE_INLINE void multiply(const Team& team, const Fragments& fragments, int columns,
                                  bool conjugate_a, [[maybe_unused]] ImaginaryParts has,
                                  const Meanwhile& meanwhile) {
    Sum left[2 * pairs];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < 2 * pairs; ++i) left[i] = to_operand<Sum>(conjugate_a, fragments.left[i]);
    const auto add = [&](int j, int part, const auto& part_of_a, double b, bool wanted) {
      LONGSTRIDE_UNROLL
      for (int r = 0; r < pairs; ++r) {
        team.double_mma(accumulators_[r][j][part], part_of_a(left[2 * r]),
                        part_of_a(left[2 * r + 1]), b, wanted);
      }
    };
    const auto real = [](const Sum& value) { return Kokkos::real(value); };
    const auto imaginary = [](const Sum& value) { return Kokkos::imag(value); };
    const auto add_block = [&](int j, bool wanted = true) {
      const Sum right(fragments.right[j]);
      add(j, 0, real, real(right), wanted);
      if constexpr (is_complex<Scalar>) {
        add(j, 1, real, imaginary(right), wanted && has.b);
        add(j, 0, imaginary, -imaginary(right), wanted && has.both());
        add(j, 1, imaginary, real(right), wanted && has.a);
      }
    };
    if constexpr (branches) {
      if (columns > 0) add_block(0);
      meanwhile(0, 1);
      if constexpr (blocks > 1) add_later_blocks(columns, add_block);
    } else {
      LONGSTRIDE_UNROLL
      for (int j = 0; j < blocks; ++j) {
        add_block(j, j == 0 || j * side < columns);
        meanwhile(j, blocks);
      }
    }
  }

  template <int First, int End, class Visit>
  LONGSTRIDE_INLINE void for_each(int lane, const Visit& visit) const {
    LONGSTRIDE_UNROLL
    for (int j = First / side; j < End / side; ++j) {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < 2 * pairs * results; ++i) {
        const auto& pair = accumulators_[i / (2 * results)][j];
        const int which = i % (2 * results);
        visit(i / results * side + Lanes::group(lane),
              j * side + Lanes::result_column(Lanes::k_of(lane), i % results),
              from_parts<Sum>(Parts{pair[0][which], pair[parts - 1][which]}));
      }
    }
  }

  using Word = double;
  static constexpr int words = pairs * blocks * parts * 2 * results;
  LONGSTRIDE_INLINE Word& word(int i) {
    const int group = i / (2 * results);
    return accumulators_[group / parts / blocks][group / parts % blocks][group % parts]
                        [i % (2 * results)];
  }

 private:
  template <class AddBlock>
  LONGSTRIDE_INLINE static void add_later_blocks(int columns, const AddBlock& add_block) {
    constexpr int last = blocks - 1;
    if (columns > last * side) {
      LONGSTRIDE_UNROLL
      for (int j = 1; j <= last; ++j) add_block(j);
    } else if constexpr (last > 1) {
      LONGSTRIDE_UNROLL
      for (int j = 1; j < last - 1; ++j) {
        if (columns <= j * side) return;
        add_block(j);
      }
      // At most one round. The compiler would turn a last `if` into predicates.
      LONGSTRIDE_NO_UNROLL
      for (int left = columns - (last - 1) * side; left > 0; left -= side) add_block(last - 1);
    }
  }

  double accumulators_[pairs][blocks][parts][2 * results]{};
};

template <class Team, bool IsBrainFloat, int Rows, int Columns>
class HalfMmaAccumulators {
  using Lanes = typename Team::Fragments;

 public:
  using Element = HalfBits;
  template <int Width, int TileK>
  using PanelOf = Panel<HalfBits, Width, TileK, 16, true>;
  static constexpr int step = 32;
  static constexpr int granule = 16;

  /// The four blocks of a read go down first in A, and along k first in B.
  template <class A>
  LONGSTRIDE_INLINE static int start_in_a(bool k_major, int lane) {
    return line_of<A>(k_major, lane & 8, lane / 16 * 8, lane % 8);
  }
  template <class B>
  LONGSTRIDE_INLINE static int start_in_b(bool k_major, int lane) {
    return line_of<B>(k_major, lane / 16 * 8, lane & 8, lane % 8);
  }

  struct Fragments {
    std::uint32_t left[Rows / 16][4];
    std::uint32_t right[Columns / 16][4];
  };

  template <class A, class B>
  LONGSTRIDE_INLINE static void read(const Team& team, const PanelReader<A>& a,
                                     const PanelReader<B>& b, Fragments& fragments) {
    read(team, a, fragments.left);
    read(team, b, fragments.right);
  }

  template <class Meanwhile>
  LONGSTRIDE_INLINE void multiply(const Team& team, const Fragments& fragments, int, bool,
                                  ImaginaryParts, const Meanwhile& meanwhile) {
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Columns / 16; ++j) {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Rows / 8; ++i) {
        const std::uint32_t* right = fragments.right[j] + i % 2 * 2;
        team.template half_mma<IsBrainFloat>(accumulators_[i / 2][2 * j + i % 2],
                                             fragments.left[i / 2], right[0], right[1]);
      }
      meanwhile(j, Columns / 16);
    }
  }

  template <int First, int End, class Visit>
  LONGSTRIDE_INLINE void for_each(int lane, const Visit& visit) const {
    LONGSTRIDE_UNROLL
    for (int j = First / 8; j < End / 8; ++j) {
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Rows / 4; ++i) {
        visit(i / 2 * 8 + Lanes::group(lane),
              j * 8 + Lanes::result_column(Lanes::k_of(lane), i % 2),
              accumulators_[i / 4][j][i % 4]);
      }
    }
  }

  using Word = float;
  static constexpr int words = Rows * Columns / 32;
  LONGSTRIDE_INLINE Word& word(int i) {
    return accumulators_[i / 4 / (Columns / 8)][i / 4 % (Columns / 8)][i % 4];
  }

 private:
  template <class Operand>
  LONGSTRIDE_INLINE static int line_of(bool k_major, int row, int k, int line) {
    return k_major ? Operand::place(true, row + line, k) : Operand::place(false, row, k + line);
  }

  template <class Operand, int Count>
  LONGSTRIDE_INLINE static void read(const Team& team, const PanelReader<Operand>& panel,
                                     std::uint32_t (&pairs)[Count][4]) {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Count; ++i) {
      team.load_half_fragments(pairs[i], &panel.start[i * panel.block_stride].bits, !panel.k_major);
    }
  }

  float accumulators_[Rows / 16][Columns / 8][4]{};
};

/// Stands in for the MMA units. A lane reads all that its own sums need, 16 bytes at a time.
template <class Team, class Scalar, int Rows, int Columns>
class SimtAccumulators {
  template <int Width, int Groups>
  struct Share {
    static constexpr int count = Width / Groups;
    static constexpr int per_read = smaller(16 / static_cast<int>(sizeof(Scalar)), int{count});
    static constexpr int block = Groups * per_read;

    /// A lane's row or column number `i`, counted from its first.
    LONGSTRIDE_INLINE static constexpr int offset(int i) {
      return i / per_read * block + i % per_read;
    }

    LONGSTRIDE_INLINE static void read(const Scalar* start, Scalar (&values)[count]) {
      struct alignas(per_read * sizeof(Scalar)) Vector {
        Scalar element[per_read];
      };
      LONGSTRIDE_UNROLL
      for (int i = 0; i < count; i += per_read) {
        const Vector vector = *reinterpret_cast<const Vector*>(start + offset(i));
        LONGSTRIDE_UNROLL
        for (int e = 0; e < per_read; ++e) values[i + e] = vector.element[e];
      }
    }
  };
  static constexpr int row_groups = Team::lanes == 32 && Columns > Rows ? 4 : 8;
  using Down = Share<Rows, row_groups>;
  using Across = Share<Columns, Team::lanes / row_groups>;

 public:
  using Element = Scalar;
  template <int Width, int TileK>
  using PanelOf = Panel<Scalar, Width, TileK, 16, false>;
  static constexpr int step = sizeof(Scalar) == 4 ? 8 : 4;
  static constexpr int granule = Columns;

  template <class A>
  LONGSTRIDE_INLINE static int start_in_a(bool, int lane) {
    return lane % row_groups * Down::per_read;
  }
  template <class B>
  LONGSTRIDE_INLINE static int start_in_b(bool, int lane) {
    return lane / row_groups * Across::per_read;
  }

  template <class A, class B>
  LONGSTRIDE_INLINE void add(const PanelReader<A>& a, const PanelReader<B>& b, bool conjugate_a,
                             ImaginaryParts has) {
    LONGSTRIDE_UNROLL
    for (int k = 0; k < step; ++k) {
      Scalar left[Down::count];
      Scalar right[Across::count];
      Down::read(a.start + k * A::pitch, left);
      Across::read(b.start + k * B::pitch, right);
      LONGSTRIDE_UNROLL
      for (int r = 0; r < Down::count; ++r) {
        const auto operand = to_operand<Scalar>(conjugate_a, left[r]);
        LONGSTRIDE_UNROLL
        for (int j = 0; j < Across::count; ++j)
          add_product(accumulators_[r][j], operand, right[j], has);
      }
    }
  }

  template <int First, int End, class Visit>
  LONGSTRIDE_INLINE void for_each(int lane, const Visit& visit) const {
    static_assert(First % Across::block == 0 && End % Across::block == 0);
    LONGSTRIDE_UNROLL
    for (int j = First / Across::block * Across::per_read;
         j < End / Across::block * Across::per_read; ++j) {
      LONGSTRIDE_UNROLL
      for (int r = 0; r < Down::count; ++r) {
        visit(start_in_a<void>(false, lane) + Down::offset(r),
              start_in_b<void>(false, lane) + Across::offset(j), accumulators_[r][j]);
      }
    }
  }

  using Word = Scalar;
  static constexpr int words = Down::count * Across::count;
  LONGSTRIDE_INLINE Word& word(int i) {
    return accumulators_[i / Across::count][i % Across::count];
  }

 private:
  Scalar accumulators_[Down::count][Across::count]{};
};

}  // namespace longstride::detail::gemm
