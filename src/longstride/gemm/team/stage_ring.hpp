#pragma once

#include <longstride/gemm/team/panel_loader.hpp>
#include <longstride/gemm/team/tile_config.hpp>
#include <longstride/gemm/team/tile_scheduler.hpp>

namespace longstride::detail::gemm {

/// A thread's view of the stages in scratch memory. Each holds the panels of one k-tile. While one
/// is read, the one before it in the ring is filled.
template <class Config>
struct StageRing {
  using Team = typename Config::Team;
  using Element = typename Config::Element;
  using Accumulators = typename Config::Accumulators;
  using PanelA = typename Config::PanelA;
  using PanelB = typename Config::PanelB;

  PanelLoader<Team, typename Config::CursorA> loader_a;
  PanelLoader<Team, typename Config::CursorB> loader_b;
  Element* scratch;
  PanelReader<PanelA> reader_a;
  PanelReader<PanelB> reader_b;
  /// In elements from `scratch`.
  int reading = Config::stage_size;
  int filling = 0;

  LONGSTRIDE_INLINE StageRing(const Team& team, const typename Config::Sources& sources,
                              const TileWork& work, WarpCorner corner, Index first_k)
      : loader_a{{sources.a, team.thread(), work.matrix, work.first_row, work.rows, first_k}},
        loader_b{{sources.b, team.thread(), work.matrix, work.first_column, work.columns, first_k}},
        scratch(team.template scratch<Element>()) {
    const bool a_k_major = PanelA::may_be_k_major && sources.a.k_major;
    const bool b_k_major = PanelB::may_be_k_major && sources.b.k_major;
    reader_a = reader<PanelA>(a_of(0), a_k_major, corner.row, corner.warp_k,
                              Accumulators::template start_in_a<PanelA>(a_k_major, team.lane()));
    reader_b = reader<PanelB>(b_of(0), b_k_major, corner.column, corner.warp_k,
                              Accumulators::template start_in_b<PanelB>(b_k_major, team.lane()));
  }

  [[nodiscard]] LONGSTRIDE_INLINE Element* a_of(int stage) const { return scratch + stage; }
  [[nodiscard]] LONGSTRIDE_INLINE Element* b_of(int stage) const {
    return scratch + (stage + PanelA::size);
  }

  template <class PanelType>
  [[nodiscard]] LONGSTRIDE_INLINE PanelReader<PanelType> current(
      PanelReader<PanelType> first) const {
    first.start += reading;
    return first;
  }

  LONGSTRIDE_INLINE void advance() {
    filling = reading;
    reading =
        reading == (Config::stages - 1) * Config::stage_size ? 0 : reading + Config::stage_size;
  }

 private:
  template <class PanelType>
  LONGSTRIDE_INLINE static PanelReader<PanelType> reader(const Element* panel, bool k_major,
                                                         int row, int warp_k, int lane_start) {
    return {panel + arch::kept_in_registers(
                        PanelType::place(k_major, row, warp_k * Accumulators::step) + lane_start),
            k_major, PanelType::place(k_major, Accumulators::granule, 0)};
  }
};

}  // namespace longstride::detail::gemm
