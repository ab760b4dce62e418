#pragma once

#include <longstride/gemm/team/epilogue.hpp>
#include <longstride/gemm/team/main_loop.hpp>
#include <longstride/gemm/team/tail_sums.hpp>

namespace longstride::detail::gemm {

/// A team makes one tile of C from panels that stream through scratch memory. Its warps share the
/// tile, and in small tiles the steps of k. It reads all of k before it writes, so C may be an
/// operand if a tile spans it.
template <class Config, int Teams>
class TiledProduct {
  using Team = typename Config::Team;
  using Scalar = typename Config::Scalar;
  using Accumulators = typename Config::Accumulators;
  /// The accumulators leave through scratch memory, this many columns at a time.
  static constexpr int pass_columns = smaller(
      int{Config::columns},
      tuning::epilogue_bytes / (Config::warps_k * Config::rows * static_cast<int>(sizeof(Scalar))));
  using TileEpilogue =
      Epilogue<Team, Scalar, Config::rows, pass_columns, Config::warps_k, Config::threads>;
  using Block = typename TileEpilogue::Block;

 public:
  static constexpr int threads = Config::threads;
  static constexpr int teams_per_processor = Teams;
  static constexpr int scratch_bytes = larger(
      Config::stages * Config::stage_size * static_cast<int>(sizeof(typename Config::Element)),
      int{TileEpilogue::scratch_bytes});

  /// The tiles of `block` may be smaller than the kernel's.
  TiledProduct(const Product& product, const SplitK& split, const TeamBlock& block,
               const Tail& tail)
      : scheduler_(product, block, split.splits, tail),
        sources_{{product.a, block.rows},
                 {product.b.transposed(), block.columns},
                 product.a.conjugate != product.b.conjugate,
                 product.imaginary_parts()},
        epilogue_(product),
        c_(product.c.data),
        matrix_stride_(product.c.matrices.stride),
        split_stride_(split.bytes_apart) {
    // More copies in a loop of one kind are quicker than a loop that serves both kinds.
    auto& a = sources_.a;
    auto& b = sources_.b;
    if (Config::is_large && a.is_plain && b.is_plain && a.is_in_chunks() != b.is_in_chunks()) {
      a = {product.a, block.rows, false};
      b = {product.b.transposed(), block.columns, false};
    }
  }

  [[nodiscard]] Index teams() const { return scheduler_.teams(); }

  /// What each tile of a tail needs in TailMemory::sums.
  [[nodiscard]] Index tail_tile_bytes() const {
    return scheduler_.splits() * TailSums<Config>::bytes_of_team;
  }
  void keep_tail_in(const TailMemory& memory) { tail_ = memory; }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const TileWork work = scheduler_.work_of(team.rank());
    const Block block{c_ + work.matrix * matrix_stride_ + work.split * split_stride_,
                      work.first_row, work.first_column, work.rows, work.columns};
    const WarpCorner corner = corner_of(team);
    Accumulators accumulators;
    MainLoop<Config>::run(team, sources_, work, scheduler_.k_tiles_of(work), corner, accumulators,
                          [&] { epilogue_.prefetch(team, block); });
    if (tail_.sums != nullptr && work.cut_tile >= 0) {
      if (!TailSums<Config>::join(team, tail_, work, scheduler_.splits(), corner, accumulators))
        return;
    }
    write<0>(team, corner, block, accumulators);
  }

 private:
  /// Roles rotate, so that teams that share a processor leave different units idle beyond the last
  /// row.
  LONGSTRIDE_INLINE static WarpCorner corner_of(const Team& team) {
    const int role =
        static_cast<int>((team.warp() + team.rank() + team.rank() / 128) & (Config::warps - 1));
    return {role % Config::warps_down * Config::warp_rows,
            role / Config::warps_down % Config::warps_across * Config::warp_columns,
            role / (Config::warps_down * Config::warps_across), role};
  }

  /// The passes from column First on. It recurses, since registers need constant indices.
  template <int First>
  LONGSTRIDE_INLINE void write(const Team& team, WarpCorner corner, const Block& block,
                               const Accumulators& accumulators) const {
    constexpr int own_first = First % Config::warp_columns;
    constexpr int own_end = smaller(own_first + pass_columns, int{Config::warp_columns});
    auto* sums = team.template scratch<Scalar>();
    const int offset = corner.column + own_first - First;
    team.barrier();
    if (Config::warps_across == 1 || (offset >= 0 && offset < pass_columns)) {
      Scalar* mine = sums + (corner.warp_k * TileEpilogue::partial_size +
                             offset * TileEpilogue::pitch + corner.row);
      accumulators.template for_each<own_first, own_end>(
          team.lane(), [&](int row, int column, const auto& sum) {
            mine[(column - own_first) * TileEpilogue::pitch + row] = static_cast<Scalar>(sum);
          });
    }
    team.barrier();
    epilogue_.write(team,
                    {block.c, block.first_row, block.first_column + First, block.rows,
                     smaller(block.columns - First, int{pass_columns})},
                    sums);
    if constexpr (First + pass_columns < Config::columns) {
      if (First + pass_columns < block.columns)
        write<First + pass_columns>(team, corner, block, accumulators);
    }
  }

  TileScheduler<Config::tile_k> scheduler_;
  typename Config::Sources sources_;
  TileEpilogue epilogue_;
  std::byte* c_;
  Index matrix_stride_;
  Index split_stride_;
  TailMemory tail_;
};

}  // namespace longstride::detail::gemm
