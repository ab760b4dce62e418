#pragma once

#include <longstride/gemm/team/streaming_loop.hpp>

namespace longstride::detail::gemm {

/// A multistage main loop, as in CUTLASS, for any operands. Each round loads one k-tile and
/// multiplies the one that was loaded stages - 1 rounds before. The prologue only loads and the
/// drain only multiplies; they share the loop, so that the loaders are compiled once.
template <class Config>
class MainLoop {
  using Team = typename Config::Team;
  using Accumulators = typename Config::Accumulators;
  static constexpr int stages = Config::stages;
  static constexpr int tile_k = Config::tile_k;

 public:
  /// Calls before_drain() when the last load has started.
  template <class KTiles, class BeforeDrain>
  LONGSTRIDE_INLINE static void run(const Team& team, const typename Config::Sources& sources,
                                    const TileWork& work, const KTiles& k_tiles, WarpCorner corner,
                                    Accumulators& accumulators, const BeforeDrain& before_drain) {
    // Of the tile, from the warp's first on. The shuffle tells the compiler that the lanes agree,
    // which spares each MMA a synchronization.
    const int columns = team.shuffle(corner.row < work.rows ? work.columns - corner.column : 0, 0);
    Index next_k = k_tiles.first_k;
    StageRing<Config> ring(team, sources, work, corner, next_k);

    LONGSTRIDE_NO_UNROLL
    for (Index rounds_left = k_tiles.count + stages - 1; rounds_left > 0;
         --rounds_left, next_k += tile_k, ring.advance()) {
      if constexpr (Config::uses_mma && Team::copies_async) {
        const bool ends_prologue = rounds_left == k_tiles.count;
        const Index steady_rounds = k_tiles.count - stages;
        if (ends_prologue && k_tiles.count > stages + 1 &&
            StreamingLoop<Config>{team, sources, ring, accumulators}.try_to_run(work, steady_rounds,
                                                                                next_k, columns)) {
          next_k += steady_rounds * tile_k;
          rounds_left = stages;
        }
      }
      const bool multiplies = rounds_left <= k_tiles.count;
      // Only the last few rounds differ, and comparing 32 bits saves registers.
      const auto countdown = static_cast<int>(smaller<Index>(rounds_left, 64));
      const bool loads = countdown >= stages;

      if (multiplies) await_stage(team, ring);
      if (loads) {
        const int k_count = countdown == stages ? k_tiles.last_size : tile_k;
        ring.loader_a.load(team, next_k, k_count, ring.a_of(ring.filling));
        ring.loader_b.load(team, next_k, k_count, ring.b_of(ring.filling));
        if (countdown == stages) before_drain();
      }
      // Every round commits, so that a wait can count rounds.
      if constexpr (Team::copies_async) team.commit_copies();
      if (multiplies && columns > 0) {
        const int k_count =
            (countdown == 1 ? k_tiles.last_size : tile_k) - corner.warp_k * Accumulators::step;
        multiply_stage(team, sources, ring, k_count, columns, accumulators);
      }
      // After the multiply, which hides the loads into registers.
      if (loads) {
        ring.loader_a.store_held(ring.a_of(ring.filling));
        ring.loader_b.store_held(ring.b_of(ring.filling));
      }
    }
  }

 private:
  /// The barrier also says that every warp has read the stage that is filled next.
  LONGSTRIDE_INLINE static void await_stage(const Team& team,
                                            [[maybe_unused]] const StageRing<Config>& ring) {
    if constexpr (Team::copies_async) {
      team.template wait_for_copies<stages - 2>();
      ring.loader_a.widen(ring.a_of(ring.reading));
      ring.loader_b.widen(ring.b_of(ring.reading));
    }
    team.barrier();
  }

  LONGSTRIDE_INLINE static void multiply_stage([[maybe_unused]] const Team& team,
                                               const typename Config::Sources& sources,
                                               const StageRing<Config>& ring, int k_count,
                                               [[maybe_unused]] int columns,
                                               Accumulators& accumulators) {
    auto a = ring.current(ring.reader_a);
    auto b = ring.current(ring.reader_b);
    LONGSTRIDE_NO_UNROLL
    for (int k = 0; k < k_count; k += Config::step_stride) {
      if constexpr (Config::uses_mma) {
        typename Accumulators::Fragments halves[2];
        LONGSTRIDE_UNROLL
        for (int half = 0; half < 2; ++half)
          Accumulators::read(team, a.after(half * Accumulators::step / 2),
                             b.after(half * Accumulators::step / 2), halves[half]);
        LONGSTRIDE_UNROLL
        for (int half = 0; half < 2; ++half) {
          if (half == 1 && k + Accumulators::step / 2 >= k_count) break;
          accumulators.multiply(team, halves[half], columns, sources.conjugate_a,
                                sources.imaginary_parts, [](int, int) {});
        }
      } else {
        with_imaginary_parts<typename Config::Element>(
            sources.imaginary_parts,
            [&](ImaginaryParts has) { accumulators.add(a, b, sources.conjugate_a, has); });
      }
      if constexpr (tile_k == Config::step_stride) break;
      a = a.after(Config::step_stride);
      b = b.after(Config::step_stride);
    }
  }
};

}  // namespace longstride::detail::gemm
