#pragma once

#include <longstride/gemm/host/micro_kernel.hpp>

namespace longstride::detail::gemm {

/// One tile of each product of a batch whose matrices lie side by side. Each lane of a vector has
/// a product of its own, so none is idle however small the matrices are.
template <class Real, int PartCount, int Side>
struct InterleavedProducts {
  template <arch::InstructionSet Set>
  LONGSTRIDE_INLINE static void run(const Tiles& given) {
    constexpr Index lanes = arch::vector_bytes(Set) / (PartCount * bytes_of<Real>);
    using Lanes = arch::Vector<Real, arch::vector_bytes(Set)>;
    const Tiles tiles = given;
    // Rows and columns beyond the tile repeat its last ones.
    Index a_rows[Side];
    Index b_columns[Side];
    LONGSTRIDE_EACH(i, Side) {
      a_rows[i] = smaller(i, tiles.rows - 1) * tiles.a.column;
      b_columns[i] = smaller(i, tiles.columns - 1) * tiles.b.column;
    }

    for (Index first = 0; first < tiles.count; first += lanes) {
      const arch::FirstLanes<Real, Set> present(
          static_cast<int>(smaller(lanes, tiles.count - first) * PartCount));
      const std::byte* a = tiles.a.data + first * tiles.a.next;
      const std::byte* b = tiles.b.data + first * tiles.b.next;
      Lanes sums[Side][Side][PartCount]{};
      for (Index left = tiles.k; left > 0; --left, a += tiles.a.step, b += tiles.b.step) {
        ask_for(a, a_rows, tiles.a.ahead);
        ask_for(b, b_columns, tiles.b.ahead);
        Lanes rows[Side];
        LONGSTRIDE_EACH(i, Side) present.load(rows[i], a + a_rows[i]);
        LONGSTRIDE_EACH(j, Side) {
          Lanes factors[PartCount];
          present.load(factors[0], b + b_columns[j]);
          if constexpr (PartCount == 2) arch::spread_pairs(factors[0], factors[1]);
          LONGSTRIDE_EACH(i, Side) {
            LONGSTRIDE_EACH(part, PartCount) sums[j][i][part] += rows[i] * factors[part];
          }
        }
      }
      finish(sums, tiles, tiles.c.data + first * tiles.c.next, present);
    }
  }

 private:
  LONGSTRIDE_INLINE static void ask_for(const std::byte* start, const Index (&lines)[Side],
                                        Index ahead) {
    if (ahead == 0) return;
    LONGSTRIDE_EACH(i, Side) arch::prefetch_far(start, lines[i] + ahead);
  }

  template <class Lanes, class Present>
  LONGSTRIDE_INLINE static void finish(Lanes (&sums)[Side][Side][PartCount], const Tiles& tiles,
                                       std::byte* c, const Present& present) {
    using Scale = Coefficient<Real, PartCount, Lanes>;
    const Scaling scaling = *tiles.scaling;
    const Scale alpha(scaling.alpha);
    const Scale beta(scaling.beta);
    LONGSTRIDE_EACH(j, Side) {
      LONGSTRIDE_EACH(i, Side) {
        if (i >= tiles.rows || j >= tiles.columns) continue;
        std::byte* element = c + i * tiles.c.step + j * tiles.c.column;
        Lanes& sum = sums[j][i][0];
        if constexpr (PartCount == 2) Scale::join(sum, sums[j][i][1], scaling);
        alpha.scale(sum);
        if (!is_zero(scaling.beta)) {
          Lanes old;
          present.load(old, element);
          beta.scale(old);
          sum += old;
        }
        present.store(element, sum);
        arch::prefetch_far(element, tiles.c.ahead);
      }
    }
  }
};

}  // namespace longstride::detail::gemm
