#pragma once

// The innermost products on the host: one source for every vector width. An element has Parts real
// numbers, and a vector holds whole elements.

#include <longstride/arch/host/lanes.hpp>
#include <longstride/gemm/host/kernels.hpp>

#define LONGSTRIDE_EACH(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); ++i)

namespace longstride::detail::gemm {

/// Multiplies vectors of elements by one number.
template <class Real, int PartCount, class Lanes>
class Coefficient {
 public:
  LONGSTRIDE_INLINE explicit Coefficient(const Parts& value)
      : real_(static_cast<Real>(value.real)), imaginary_(static_cast<Real>(value.imaginary)) {}

  /// A real operand scales each part alone, so that an infinite part does not spoil the other.
  LONGSTRIDE_INLINE void scale(Lanes& lanes) const {
    if (PartCount == 1 || imaginary_ == 0) {
      lanes *= real_;
      return;
    }
    Lanes swapped;
    Lanes signs;
    arch::swap_pairs(swapped, lanes);
    alternate(signs, -imaginary_, imaginary_);
    lanes = lanes * real_ + swapped * signs;
  }

  /// Makes complex sums of the sums of A times the real parts of B, and times the imaginary ones.
  LONGSTRIDE_INLINE static void join(Lanes& by_real, const Lanes& by_imaginary,
                                     const Scaling& scaling) {
    const Real a_sign = scaling.conjugates_a ? -1 : 1;
    const Real b_sign = scaling.conjugates_b ? -1 : 1;
    Lanes straight;
    Lanes crossed;
    Lanes swapped;
    alternate(straight, 1, a_sign);
    alternate(crossed, -a_sign * b_sign, b_sign);
    Lanes present = by_imaginary;
    if (!scaling.imaginary_parts.both()) [[unlikely]] {
      if (!scaling.imaginary_parts.b) present = Lanes{};
      if (!scaling.imaginary_parts.a) clear_odd_lanes(by_real);
      if (!scaling.imaginary_parts.a) clear_odd_lanes(present);
    }
    arch::swap_pairs(swapped, present);
    by_real = by_real * straight + swapped * crossed;
  }

 private:
  static constexpr int even_lane_or_other(int lane, int count) { return lane + lane % 2 * count; }

  LONGSTRIDE_INLINE static void clear_odd_lanes(Lanes& lanes) {
    arch::shuffle<even_lane_or_other>(lanes, lanes, Lanes{});
  }

  LONGSTRIDE_INLINE static void alternate(Lanes& lanes, Real even, Real odd) {
    arch::shuffle<arch::interleaved_lane<1, 0>>(lanes, even - Lanes{}, odd - Lanes{});
  }

  Real real_;
  Real imaginary_;
};

/// Vectors run down the rows of A and C, and meet one number of B at a time. The real and the
/// imaginary parts of B have sums of their own, so a complex product is a real one until its end.
template <class Real, int PartCount, int Vectors, int Columns>
struct OuterProducts {
  template <arch::InstructionSet Set>
  LONGSTRIDE_INLINE static void run(const Tiles& given) {
    constexpr int bytes = arch::vector_bytes(Set);
    using Lanes = arch::Vector<Real, bytes>;
    const Tiles tiles = given;
    const arch::FirstLanes<Real, Set> last(tiles.rows * PartCount -
                                           (Vectors - 1) * bytes / int{sizeof(Real)});
    // Columns beyond the tile repeat its last one.
    Index b_columns[Columns];
    LONGSTRIDE_EACH(j, Columns) {
      b_columns[j] = (j + 1 < Columns ? j : tiles.columns - 1) * tiles.b.column;
    }

    for (Index tile = 0; tile < tiles.count; ++tile) {
      const std::byte* a = tiles.a.data + tile * tiles.a.next;
      const std::byte* b = tiles.b.data + tile * tiles.b.next;
      std::byte* c = tiles.c.data + tile * tiles.c.next;
      LONGSTRIDE_EACH(j, Columns) {
        LONGSTRIDE_EACH(v, Vectors) {
          arch::prefetch(c, tiles.c.ahead + j * tiles.c.column + Index{v} * bytes);
        }
      }

      Lanes sums[Columns][PartCount][Vectors]{};
      for (Index left = tiles.k; left > 0; --left, a += tiles.a.step, b += tiles.b.step) {
        Lanes rows[Vectors];
        LONGSTRIDE_EACH(v, Vectors) {
          load<Vectors>(rows[v], a, v, last);
          arch::prefetch(a, tiles.a.ahead + Index{v} * bytes);
        }
        // One column of the next tile in turn. Narrow tiles have no load to spare.
        if constexpr (Columns * PartCount > 4)
          arch::prefetch_far(b, tiles.b.ahead + (left & (8 / PartCount - 1)) * tiles.b.column);
        LONGSTRIDE_EACH(j, Columns) {
          LONGSTRIDE_EACH(part, PartCount) {
            const Real coefficient = reinterpret_cast<const Real*>(b + b_columns[j])[part];
            LONGSTRIDE_EACH(v, Vectors) sums[j][part][v] += rows[v] * coefficient;
          }
        }
      }
      finish(sums, tiles, c, last);
    }
  }

 private:
  template <int Count, class Lanes, class Last>
  LONGSTRIDE_INLINE static void load(Lanes& to, const std::byte* column, int v, const Last& last) {
    if (v + 1 < Count) return arch::load_lanes(to, column + v * sizeof(Lanes));
    last.load(to, column + v * sizeof(Lanes));
  }

  /// Reads all of C before it writes any, since a load waits for a masked store that is near it.
  template <class Lanes, class Last>
  LONGSTRIDE_INLINE static void finish(Lanes (&sums)[Columns][PartCount][Vectors],
                                       const Tiles& tiles, std::byte* c, const Last& last) {
    using Scale = Coefficient<Real, PartCount, Lanes>;
    const Scaling& scaling = *tiles.scaling;
    if constexpr (PartCount == 2) {
      LONGSTRIDE_EACH(j, Columns) {
        LONGSTRIDE_EACH(v, Vectors) Scale::join(sums[j][0][v], sums[j][1][v], scaling);
      }
    }
    const Scale alpha(scaling.alpha);
    LONGSTRIDE_EACH(j, Columns) LONGSTRIDE_EACH(v, Vectors) alpha.scale(sums[j][0][v]);
    const auto column = [&](int j) {
      return c + (j + 1 < Columns ? j : tiles.columns - 1) * tiles.c.column;
    };
    if (!is_zero(scaling.beta)) {
      const Scale beta(scaling.beta);
      LONGSTRIDE_EACH(j, Columns) LONGSTRIDE_EACH(v, Vectors) {
        Lanes old;
        load<Vectors>(old, column(j), v, last);
        beta.scale(old);
        sums[j][0][v] += old;
      }
    }
    LONGSTRIDE_EACH(j, Columns) {
      LONGSTRIDE_EACH(v, Vectors - 1)
      arch::store_lanes(column(j) + v * sizeof(Lanes), sums[j][0][v]);
      last.store(column(j) + (Vectors - 1) * sizeof(Lanes), sums[j][0][Vectors - 1]);
    }
  }
};

/// Vectors run along k.
template <class Real, int PartCount, int Columns>
struct DotProducts {
  static constexpr int rows = HostKernels::dot_rows;

  template <arch::InstructionSet Set>
  LONGSTRIDE_INLINE static void run(const Tiles& given) {
    constexpr int bytes = arch::vector_bytes(Set);
    using Lanes = arch::Vector<Real, bytes>;
    const Tiles tiles = given;
    const Scaling scaling = *tiles.scaling;
    const Index k_bytes = tiles.k * PartCount * bytes_of<Real>;
    const Index last_begin = (k_bytes - 1) / bytes * bytes;
    const arch::FirstLanes<Real, Set> last(
        static_cast<int>((k_bytes - last_begin) / bytes_of<Real>));

    for (Index tile = 0; tile < tiles.count; ++tile) {
      // Rows beyond the tile repeat its last one.
      const std::byte* a[rows];
      LONGSTRIDE_EACH(i, rows) {
        a[i] = tiles.a.data + tile * tiles.a.next + smaller(i, tiles.rows - 1) * tiles.a.step;
      }
      Lanes sums[Columns][PartCount][rows]{};
      for (Index at = 0; at < last_begin; at += bytes) accumulate(sums, a, tiles, at, Whole());
      accumulate(sums, a, tiles, last_begin, last);

      LONGSTRIDE_EACH(j, Columns) {
        std::byte* c = tiles.c.data + tile * tiles.c.next + j * tiles.c.column;
        arch::prefetch(c, tiles.c.ahead);
        finish<Set>(sums[j], c, tiles.rows, scaling);
      }
    }
  }

 private:
  struct Whole {
    template <class Lanes>
    LONGSTRIDE_INLINE void load(Lanes& to, const std::byte* from) const {
      arch::load_lanes(to, from);
    }
  };

  template <class Lanes, class Loader>
  LONGSTRIDE_INLINE static void accumulate(Lanes (&sums)[Columns][PartCount][rows],
                                           const std::byte* const (&a)[rows], const Tiles& tiles,
                                           Index at, const Loader& loader) {
    Lanes left[rows];
    LONGSTRIDE_EACH(i, rows) {
      arch::prefetch(a[i], at + tiles.a.ahead);
      loader.load(left[i], a[i] + at);
    }
    LONGSTRIDE_EACH(j, Columns) {
      Lanes coefficients[PartCount];
      loader.load(coefficients[0], tiles.b.data + j * tiles.b.column + at);
      if constexpr (PartCount == 2) arch::spread_pairs(coefficients[0], coefficients[1]);
      LONGSTRIDE_EACH(part, PartCount) {
        LONGSTRIDE_EACH(i, rows) sums[j][part][i] += left[i] * coefficients[part];
      }
    }
  }

  /// All rows of a column are summed and stored together, which short rows need to be fast.
  template <arch::InstructionSet Set, class Lanes>
  LONGSTRIDE_INLINE static void finish(Lanes (&sums)[PartCount][rows], std::byte* c, int present,
                                       const Scaling& scaling) {
    using Scale = Coefficient<Real, PartCount, Lanes>;
    constexpr int element = PartCount * sizeof(Real);
    constexpr int each = smaller<int>(rows, sizeof(Lanes) / element);
    if constexpr (PartCount == 2) {
      LONGSTRIDE_EACH(i, rows) Scale::join(sums[0][i], sums[1][i], scaling);
    }
    arch::sum_each<PartCount>(sums[0]);
    LONGSTRIDE_EACH(v, rows / each) {
      const int count = smaller(each, present - v * each);
      if (count <= 0) break;
      const arch::FirstLanes<Real, Set> some(count * PartCount);
      std::byte* to = c + v * sizeof(Lanes);
      Lanes total = sums[0][v];
      Scale(scaling.alpha).scale(total);
      if (!is_zero(scaling.beta)) {
        Lanes old;
        some.load(old, to);
        Scale(scaling.beta).scale(old);
        total += old;
      }
      // The next tile's load would wait for a masked store.
      if (count == each) {
        const Lanes whole = total;
        std::memcpy(to, &whole, std::size_t{each} * element);
      } else {
        some.store(to, total);
      }
    }
  }
};

}  // namespace longstride::detail::gemm
