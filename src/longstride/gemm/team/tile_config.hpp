#pragma once

#include <longstride/gemm/team/accumulators.hpp>
#include <longstride/gemm/team/kernels.hpp>
#include <longstride/gemm/team/panel_cursor.hpp>
#include <longstride/gemm/tuning.hpp>

namespace longstride::detail::gemm {

/// All that the tiled kernel knows when it is compiled. Inputs is the type that A and B have in
/// scratch memory: C's own, or a narrower one. The other numbers are those of a KernelShape.
template <class TeamType, class Result, ScalarType Inputs, int Rows, int Columns, int TileK,
          int Stages, int WarpsAcross, int WarpsK, int Warps>
struct TileConfig {
  using Team = TeamType;
  using Scalar = Result;

  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int tile_k = TileK;
  static constexpr int stages = Team::copies_async ? Stages : 2;

  /// Wider warps need no more than four to fill a processor.
  static constexpr int warps = smaller(Warps, 256 / Team::lanes);
  static constexpr int threads = warps * Team::lanes;
  static constexpr int warps_across = WarpsAcross;
  static constexpr int warps_k = WarpsK;
  static constexpr int warps_down = warps / warps_k / warps_across;
  static constexpr int warp_rows = rows / warps_down;
  static constexpr int warp_columns = columns / warps_across;

  static constexpr bool has_halves = Inputs <= ScalarType::bfloat16;
  static constexpr bool uses_mma =
      has_halves || (Team::has_double_mma && warp_rows >= 2 * Team::Fragments::side);
  static constexpr bool is_large =
      Team::copies_async && !has_halves && rows * columns >= tuning::large_tile_elements;

  using Input =
      std::conditional_t<Inputs == ScalarType::float32, float,
                         std::conditional_t<Inputs == ScalarType::float64, double, Scalar>>;
  /// Without MMA, sums have C's precision, and are complex only if the operands are.
  using SimtSum = std::conditional_t<is_complex<Input>, Scalar, RealOf<Scalar>>;
  using Accumulators = std::conditional_t<
      has_halves,
      HalfMmaAccumulators<Team, Inputs == ScalarType::bfloat16, warp_rows, warp_columns>,
      std::conditional_t<uses_mma, DoubleMmaAccumulators<Team, Input, warp_rows, warp_columns>,
                         SimtAccumulators<Team, SimtSum, warp_rows, warp_columns>>>;
  using Element = typename Accumulators::Element;
  using PanelA = typename Accumulators::template PanelOf<rows, tile_k>;
  using PanelB = typename Accumulators::template PanelOf<columns, tile_k>;
  using CursorA = PanelCursor<Team, PanelA, threads, Accumulators::step>;
  using CursorB = PanelCursor<Team, PanelB, threads, Accumulators::step>;

  static constexpr int stage_size = PanelA::size + PanelB::size;
  /// From one step of a warp to its next.
  static constexpr int step_stride = warps_k * Accumulators::step;
  static_assert(tile_k % step_stride == 0);

  /// A and B, with B transposed.
  struct Sources {
    typename CursorA::Source a;
    typename CursorB::Source b;
    /// B is never conjugated: A conj(B) is the conjugate of conj(A) B, which the epilogue undoes.
    bool conjugate_a;
    ImaginaryParts imaginary_parts;
  };
};

/// Where a warp's part of a tile begins.
struct WarpCorner {
  int row;
  int column;
  int warp_k;  ///< Among the warps that share those elements, and take turns along k.
  int role;    ///< Its number among all corners.
};

}  // namespace longstride::detail::gemm
