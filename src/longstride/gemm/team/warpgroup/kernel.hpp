#pragma once

// A square tile of C for each team, from half types that its warpgroup multiplies where they lie in
// scratch memory. A team waits for its own copies and products, and the other teams of its
// processor fill those gaps.

#include <longstride/gemm/team/warpgroup/panel_copies.hpp>
#include <longstride/gemm/team/warpgroup/row_writer.hpp>
#include <longstride/gemm/team/warpgroup/tile_order.hpp>

namespace longstride::detail::gemm {

template <class Team, int Side, int Depth, int Teams>
class WarpgroupProduct {
  using Writer = RowWriter<Team, Side>;
  using Arrivals = typename Team::Arrivals;
  static constexpr int boxes = Side / arch::box_side;  ///< Of a panel.
  static constexpr int box_size = arch::box_side * Depth;
  static constexpr int stage_size = 2 * boxes * box_size;
  static constexpr int warps = arch::warpgroup_threads / Team::lanes;
  static constexpr int most_bytes =
      smaller(Team::largest_scratch(arch::warpgroup_threads),
              Team::limits.scratch_bytes / Teams - Team::limits.reserved_bytes -
                  arch::scratch_overhead(arch::warpgroup_threads));
  static constexpr int stages = (most_bytes - arch::panel_alignment) / (2 * stage_size);

 public:
  static constexpr int threads = arch::warpgroup_threads;
  static constexpr int teams_per_processor = Teams;
  /// What aligning the panels leaves over holds the Arrivals.
  static constexpr int scratch_bytes = 2 * stages * stage_size + arch::panel_alignment;
  static_assert(stages >= 1 && stages * sizeof(Arrivals) <= arch::scratch_alignment);
  static_assert(2 * boxes <= warps && warps * Writer::bytes_per_warp <= 2 * stages * stage_size);

  template <class Exec>
  WarpgroupProduct(const Exec& exec, const Product& product, const SplitK& split)
      : a_(exec, product.a),
        b_(exec, product.b.transposed()),
        writer_(product),
        order_(product, split),
        is_brain_float_(product.a.type == ScalarType::bfloat16) {}

  [[nodiscard]] Index teams() const { return order_.teams(); }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    // The shuffle tells the compiler that the lanes agree.
    const int warp = team.shuffle(team.warp(), 0);
    Sums sums{};
    if (a_.is_mapped() && b_.is_mapped()) {
      multiply_mapped(team, warp, order_.work_of(team.rank()), sums);
    } else {
      multiply_any(team, warp, order_.work_of(team.rank()), sums);
    }
    // Finding the tile again spares the loop its registers.
    const WarpgroupWork work = order_.work_of(arch::kept_in_registers(team.rank()));
    LONGSTRIDE_UNROLL
    for (int box = 0; box < boxes; ++box) {
      const int row = box * arch::box_side + warp * (arch::box_side / warps);
      writer_.write(team, sums[box], work.c_offset, work.row + row, work.column);
    }
  }

 private:
  using Sums = float[boxes][Side / 2];

  /// Goes round the stages. Each has the boxes of A, and then those of B.
  struct Ring {
    LONGSTRIDE_INLINE explicit Ring(const Team& team)
        : first(team.template scratch<std::uint16_t>() +
                -team.scratch_address() % arch::panel_alignment / 2) {}

    [[nodiscard]] LONGSTRIDE_INLINE std::uint16_t* box(int which) const {
      return first + (stage * stage_size + which * box_size);
    }
    [[nodiscard]] LONGSTRIDE_INLINE Arrivals* arrivals() const {
      return reinterpret_cast<Arrivals*>(first + Index{stages} * stage_size) + stage;
    }
    LONGSTRIDE_INLINE void advance() {
      round ^= stage == stages - 1 ? 1 : 0;
      stage = stage == stages - 1 ? 0 : stage + 1;
    }

    std::uint16_t* first;
    int stage = 0;
    int round = 0;
  };

  /// Calls body with the MmaForm as a constant: it is part of the instruction.
  template <bool... Known, class Body>
  LONGSTRIDE_INLINE void with_form(const Body& body) const {
    constexpr int known = sizeof...(Known);
    if constexpr (known == 3) {
      body(std::integral_constant<arch::MmaForm, arch::MmaForm{Known...}>());
    } else if (known == 0 ? a_.along_k() : known == 1 ? b_.along_k() : is_brain_float_) {
      with_form<Known..., true>(body);
    } else {
      with_form<Known..., false>(body);
    }
  }

  /// Each box of a stage has a warp of its own.
  [[nodiscard]] LONGSTRIDE_INLINE BoxCursor<Team> cursor_of(int warp,
                                                            const WarpgroupWork& work) const {
    const int skipped = warp % boxes * arch::box_side;
    return warp < boxes ? a_.boxes_from(work.matrix, work.row + skipped, work.k)
                        : b_.boxes_from(work.matrix, work.column + skipped, work.k);
  }

  /// The instructions of this loop lie between one product and the next, so it has few.
  LONGSTRIDE_INLINE void multiply_mapped(const Team& team, int warp, const WarpgroupWork& work,
                                         Sums& sums) const {
    Ring ring(team);
    if (team.thread() < stages) team.expect(ring.arrivals() + team.thread(), 2 * boxes);
    team.barrier();
    BoxCursor<Team> cursor = cursor_of(warp, work);
    const int copies = warp < 2 * boxes ? work.k_tiles : 0;
    LONGSTRIDE_NO_UNROLL
    for (Ring empty = ring; empty.round == 0 && empty.stage < copies; empty.advance())
      cursor.copy_next(team, empty.box(warp), box_size, empty.arrivals());
    with_form([&](auto form) {
      LONGSTRIDE_NO_UNROLL
      for (int step = 0; step < work.k_tiles; ++step, ring.advance()) {
        team.wait_for(ring.arrivals(), ring.round);
        team.template warpgroup_mma<Depth, decltype(form)::value>(sums, ring.box(0),
                                                                  ring.box(boxes));
        team.barrier();
        if (step + stages < copies)
          cursor.copy_next(team, ring.box(warp), box_size, ring.arrivals());
      }
    });
  }

  /// The threads copy the operands that are not mapped. The first round only fills the stages.
  LONGSTRIDE_INLINE void multiply_any(const Team& team, int warp, const WarpgroupWork& work,
                                      Sums& sums) const {
    Ring ring(team);
    const bool one_is_mapped = a_.is_mapped() || b_.is_mapped();
    if (team.thread() < stages) team.expect(ring.arrivals() + team.thread(), boxes);
    team.barrier();
    const bool has_box = warp < boxes ? a_.is_mapped() : warp < 2 * boxes && b_.is_mapped();
    BoxCursor<Team> cursor = cursor_of(warp, work);
    ChunkCursor a_chunks = a_.chunks_from(team, work.matrix, work.row, work.k);
    ChunkCursor b_chunks = b_.chunks_from(team, work.matrix, work.column, work.k);
    LONGSTRIDE_NO_UNROLL
    for (int step = -stages; step < work.k_tiles; ++step, ring.advance()) {
      if (step >= 0) {
        team.template wait_for_copies<stages - 1>();
        team.show_to_mma();
        team.barrier();
        if (one_is_mapped) team.wait_for(ring.arrivals(), ring.round ^ 1);
        with_form([&](auto form) {
          team.template warpgroup_mma<Depth, decltype(form)::value>(sums, ring.box(0),
                                                                    ring.box(boxes));
        });
        team.barrier();
      }
      if (step + stages < work.k_tiles) {
        if (has_box) cursor.copy_next(team, ring.box(warp), box_size, ring.arrivals());
        if (!a_.is_mapped()) a_.copy_next(team, a_chunks, ring.box(0));
        if (!b_.is_mapped()) b_.copy_next(team, b_chunks, ring.box(boxes));
      }
      team.commit_copies();
    }
  }

  PanelCopies<Team, boxes, Depth> a_;
  PanelCopies<Team, boxes, Depth> b_;
  Writer writer_;
  WarpgroupTileOrder<Side, Depth> order_;
  bool is_brain_float_;
};

}  // namespace longstride::detail::gemm
