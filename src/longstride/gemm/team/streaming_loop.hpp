#pragma once

#include <longstride/gemm/team/gathered_copies.hpp>
#include <longstride/gemm/team/stage_ring.hpp>

namespace longstride::detail::gemm {

/// The steady state of the main loop, for MMA and asynchronous copies: whole k-tiles of operands
/// that are not widened. It finds and leaves the ring full.
template <class Config>
struct StreamingLoop {
  using Accumulators = typename Config::Accumulators;
  using CursorA = typename Config::CursorA;
  using CursorB = typename Config::CursorB;

  const typename Config::Team& team;
  const typename Config::Sources& sources;
  StageRing<Config>& ring;
  Accumulators& accumulators;

  /// Multiplies `k_tiles` and loads as many from `next_k` on, or returns false. Where arithmetic
  /// sets the time, every instruction beside it counts, so each common kind of copy has its own
  /// loop.
  [[nodiscard]] LONGSTRIDE_INLINE bool try_to_run([[maybe_unused]] const TileWork& work,
                                                  Index k_tiles, [[maybe_unused]] Index next_k,
                                                  int columns) const {
    const auto& a = sources.a;
    const auto& b = sources.b;
    if constexpr (Config::is_large) {
      const bool is_full = work.rows == Config::rows && work.columns == Config::columns;
      if (a.is_in_chunks() && b.is_in_chunks()) {
        if (a.gathers_k() || b.gathers_k()) return gathered<true>(k_tiles, next_k);
        if (a.is_selected || b.is_selected) return gathered<false>(k_tiles, next_k);
        if (is_full) return strided<CopyKind::chunks>(k_tiles, Config::columns);
      } else if (is_full && a.is_in_elements() && b.is_in_elements()) {
        return strided<CopyKind::elements>(k_tiles, Config::columns);
      }
    }
    return a.is_plain && b.is_plain && strided<CopyKind::either>(k_tiles, columns);
  }

 private:
  template <CopyKind Kind>
  [[nodiscard]] LONGSTRIDE_INLINE bool strided(Index k_tiles, int columns) const {
    run(k_tiles, columns, StridedCopies<CursorA, Kind>{ring.loader_a.cursor, 0},
        StridedCopies<CursorB, Kind>{ring.loader_b.cursor, 2});
    return true;
  }

  template <bool MayGatherK>
  [[nodiscard]] LONGSTRIDE_INLINE bool gathered(Index k_tiles, Index next_k) const {
    static_assert(Config::stages > 2, "an early refill would look up lines beyond the last k-tile");
    GatheredCopies<CursorA, MayGatherK> a(ring.loader_a.cursor, next_k);
    GatheredCopies<CursorB, MayGatherK> b(ring.loader_b.cursor, next_k);
    run(k_tiles, Config::columns, a, b);
    return true;
  }

  /// Fragments are read half a step ahead, so that the MMA units have work on both sides of a
  /// barrier. The first multiply is therefore of zeros, and the last follows the loop.
  template <class CopiesA, class CopiesB>
  LONGSTRIDE_INLINE void run(Index k_tiles, int columns, CopiesA&& copies_a,
                             CopiesB&& copies_b) const {
    // With only two stages, copies need more time than a k-tile. A second barrier lets them start
    // as soon as their stage has been read.
    constexpr bool refills_early = Config::stages == 2;
    constexpr int half_steps = 2 * Config::tile_k / Config::step_stride;
    const auto copy = [&](int stage, int which, int shares) {
      copies_a.start_share(team, ring.a_of(stage), which, shares, k_tiles > 1);
      copies_b.start_share(team, ring.b_of(stage), which, shares, k_tiles > 1);
    };
    if constexpr (refills_early) {
      copy(ring.filling, 0, 1);
      team.commit_copies();
    }
    typename Accumulators::Fragments halves[2]{};
    LONGSTRIDE_NO_UNROLL
    for (; k_tiles > 0; --k_tiles, ring.advance()) {
      team.template wait_for_copies<Config::stages - (refills_early ? 1 : 2)>();
      team.barrier();
      const auto a = ring.current(ring.reader_a);
      const auto b = ring.current(ring.reader_b);
      LONGSTRIDE_UNROLL
      for (int half = 0; half < half_steps; ++half) {
        const auto copy_meanwhile = [&](int which, int shares) {
          if (!refills_early && half == 0) copy(ring.filling, which, shares);
          if (refills_early && half == half_steps - 1 && which == 0) {
            team.barrier();
            if (k_tiles > 1) copy(ring.reading, 0, 1);
          }
        };
        const int k = half / 2 * Config::step_stride + half % 2 * Accumulators::step / 2;
        Accumulators::read(team, a.after(k), b.after(k), halves[half % 2]);
        accumulators.multiply(team, halves[1 - half % 2], columns, sources.conjugate_a, {},
                              copy_meanwhile);
      }
      team.commit_copies();
    }
    accumulators.multiply(team, halves[1], columns, sources.conjugate_a, {}, [](int, int) {});
  }
};

}  // namespace longstride::detail::gemm
