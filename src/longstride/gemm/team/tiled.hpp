#pragma once

#include <longstride/gemm/team/accumulators.hpp>
#include <longstride/gemm/team/epilogue.hpp>
#include <longstride/gemm/team/panel_loader.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// Factors is the type that A and B have in scratch memory: C's own, or a narrower one.
template <ScalarType Inputs, int Rows, int Columns, int TileK, int Stages, int WarpsAcross,
          int WarpsK, int Teams>
struct TileShape {
  static constexpr bool has_halves = Inputs <= ScalarType::bfloat16;
  static constexpr bool has_brain_floats = Inputs == ScalarType::bfloat16;
  template <class Scalar>
  using Input =
      std::conditional_t<Inputs == ScalarType::float32, float,
                         std::conditional_t<Inputs == ScalarType::float64, double, Scalar>>;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int tile_k = TileK;
  static constexpr int stages = Stages;
  static constexpr int warps_across = WarpsAcross;
  static constexpr int warps_k = WarpsK;
  static constexpr int teams_per_processor = Teams;
};

/// A team makes one tile of C from panels that stream through scratch memory. Its warps share the
/// tile, and in small tiles the steps of k. It reads all of k before it writes, so C may be an
/// operand if a tile spans it.
template <class Team, class Scalar, class Shape>
class TiledProduct {
  static constexpr int warps = 4;
  static constexpr int warps_k = Shape::warps_k;
  static constexpr int warps_across = Shape::warps_across;
  static constexpr int warps_down = warps / warps_k / warps_across;
  static constexpr int tile_rows = Shape::rows;
  static constexpr int warp_rows = tile_rows / warps_down;
  static constexpr int warp_columns = Shape::columns / warps_across;
  static constexpr int tile_k = Shape::tile_k;
  static constexpr int stages = Team::copies_async ? Shape::stages : 2;
  static constexpr bool has_fragments =
      Shape::has_halves || (Team::has_double_mma && warp_rows >= 2 * Team::Fragments::side);

  using Input = typename Shape::template Input<Scalar>;
  /// Plain sums have C's precision, and are complex only if the operands are.
  using PlainSum = std::conditional_t<is_complex<Input>, Scalar, RealOf<Scalar>>;
  using Accumulators = std::conditional_t<
      Shape::has_halves,
      HalfMmaAccumulators<Team, Shape::has_brain_floats, warp_rows, warp_columns>,
      std::conditional_t<has_fragments, DoubleMmaAccumulators<Team, Input, warp_rows, warp_columns>,
                         SimtAccumulators<Team, PlainSum, warp_rows, warp_columns>>>;
  using Element = typename Accumulators::Element;
  using PanelA = typename Accumulators::template PanelOf<tile_rows, tile_k>;
  using PanelB = typename Accumulators::template PanelOf<Shape::columns, tile_k>;
  static constexpr int stage_size = PanelA::size + PanelB::size;
  static constexpr int last_stage = (stages - 1) * stage_size;
  static constexpr int step_stride = warps_k * Accumulators::step;
  static constexpr Index band_height = 8;
  static constexpr bool is_large =
      Team::copies_async && !Shape::has_halves && tile_rows * Shape::columns >= 8192;
  static_assert(tile_k % step_stride == 0);

 public:
  static constexpr int threads = warps * Team::lanes;

 private:
  using LoaderA = PanelLoader<Team, PanelA, threads, Accumulators::step>;
  using LoaderB = PanelLoader<Team, PanelB, threads, Accumulators::step>;
  /// The sums leave through scratch memory, this many columns at a time.
  static constexpr int pass_columns = smaller(
      int{Shape::columns}, 32768 / (warps_k * tile_rows * static_cast<int>(sizeof(Scalar))));
  using TileEpilogue = Epilogue<Team, Scalar, tile_rows, pass_columns, warps_k, threads>;
  using Block = typename TileEpilogue::Block;

 public:
  static constexpr int teams_per_processor = Shape::teams_per_processor;
  static constexpr int scratch_bytes = larger(
      stages * stage_size * static_cast<int>(sizeof(Element)), int{TileEpilogue::scratch_bytes});

  /// Tiles are `columns` wide, which may be less than the shape's.
  TiledProduct(const Product& product, const SplitK& split, int columns)
      : split_k_tiles_(ceil_div(product.k(), tile_k) / split.splits),
        longer_splits_(ceil_div(product.k(), tile_k) % split.splits),
        a_(product.a, tile_rows),
        b_(product.b.transposed(), columns),
        epilogue_(product),
        c_(product.c.data),
        matrix_stride_(product.c.matrices.stride),
        split_stride_(split.bytes_apart),
        m_(product.m()),
        n_(product.n()),
        k_(product.k()),
        tiles_(ceil_div(m_, tile_rows) * ceil_div(n_, columns)),
        splits_(split.splits),
        band_tiles_(band_height * ceil_div(n_, columns)),
        last_band_((ceil_div(m_, tile_rows) - 1) % band_height + 1),
        full_bands_(ceil_div(m_, tile_rows) / band_height),
        teams_(tiles_.value() * split.splits * product.count()),
        columns_(columns),
        conjugate_a_(product.a.conjugate != product.b.conjugate),
        imaginary_parts_(product.imaginary_parts()) {
    // More copies in a loop of one kind are quicker than a loop that serves both kinds.
    if (is_large && a_.is_plain && b_.is_plain && a_.is_in_chunks() != b_.is_in_chunks()) {
      a_ = {product.a, tile_rows, false};
      b_ = {product.b.transposed(), columns, false};
    }
  }

  [[nodiscard]] Index teams() const { return teams_; }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    Index matrix = team.rank();
    Index band = tiles_.take_digit(matrix);
    const Index split = splits_.take_digit(matrix);
    Index across = band_tiles_.take_digit(band);
    Index down = band * band_height;
    if (band < full_bands_) {
      down += across % band_height;
      across /= band_height;
    } else {
      down += last_band_.take_digit(across);
    }
    const Span rows = tile(m_, tile_rows, down);
    const Span columns = tile(n_, columns_, across);
    const Block block{c_ + matrix * matrix_stride_ + split * split_stride_, rows.begin,
                      columns.begin, static_cast<int>(rows.size()),
                      static_cast<int>(columns.size())};

    // Teams that share a processor then leave different units idle beyond the last row.
    const int role =
        static_cast<int>((team.warp() + team.rank() + team.rank() / 128) & (warps - 1));
    const Corner corner{role % warps_down * warp_rows,
                        role / warps_down % warps_across * warp_columns,
                        role / (warps_down * warps_across)};
    Accumulators sums;
    main_loop(team, corner, block, matrix, split, sums);
    write<0>(team, corner, block, sums);
  }

 private:
  /// Of a warp's part of the tile.
  struct Corner {
    int row;
    int column;
    int warp_k;
  };

  /// A thread's view of the stages in scratch memory.
  struct Pipeline {
    LoaderA loader_a;
    LoaderB loader_b;
    PanelReader<PanelA> a;
    PanelReader<PanelB> b;
    Element* scratch;
    int reading = stage_size;
    int filling = 0;

    [[nodiscard]] LONGSTRIDE_INLINE Element* a_of(int stage) const { return scratch + stage; }
    [[nodiscard]] LONGSTRIDE_INLINE Element* b_of(int stage) const {
      return scratch + (stage + PanelA::size);
    }

    template <class PanelType>
    [[nodiscard]] LONGSTRIDE_INLINE PanelReader<PanelType> current(
        PanelReader<PanelType> reader) const {
      reader.start += reading;
      return reader;
    }

    LONGSTRIDE_INLINE void turn() {
      filling = reading;
      reading = reading == last_stage ? 0 : reading + stage_size;
    }
  };

  template <class PanelType>
  LONGSTRIDE_INLINE static PanelReader<PanelType> reader(const Element* panel, bool k_major,
                                                         int row, int warp_k, int lane_start) {
    return {panel + arch::kept_in_registers(
                        PanelType::place(k_major, row, warp_k * Accumulators::step) + lane_start),
            k_major, PanelType::place(k_major, Accumulators::granule, 0)};
  }

  /// Turns count down. The first few only load, and the last few only multiply.
  LONGSTRIDE_INLINE void main_loop(const Team& team, Corner corner, const Block& block,
                                   Index matrix, Index split, Accumulators& sums) const {
    const Index count = split_k_tiles_ + (split < longer_splits_ ? 1 : 0);
    Index ahead = tile_k * (split * split_k_tiles_ + smaller(split, longer_splits_));
    const int last_k_count = arch::kept_in_registers(
        static_cast<int>(smaller<Index>(k_ - ahead - (count - 1) * tile_k, tile_k)));
    const int columns =
        arch::kept_in_registers(corner.row < block.rows ? block.columns - corner.column : 0);
    const bool a_k_major = PanelA::may_be_k_major && a_.k_major;
    const bool b_k_major = PanelB::may_be_k_major && b_.k_major;
    auto* scratch = team.template scratch<Element>();
    Pipeline pipeline{
        {a_, team.thread(), matrix, block.first_row, block.rows, ahead},
        {b_, team.thread(), matrix, block.first_column, block.columns, ahead},
        reader<PanelA>(scratch, a_k_major, corner.row, corner.warp_k,
                       Accumulators::template start_in_a<PanelA>(a_k_major, team.lane())),
        reader<PanelB>(scratch + PanelA::size, b_k_major, corner.column, corner.warp_k,
                       Accumulators::template start_in_b<PanelB>(b_k_major, team.lane())),
        scratch};

    LONGSTRIDE_NO_UNROLL
    for (Index k_tiles = count + stages - 1; k_tiles > 0;
         --k_tiles, ahead += tile_k, pipeline.turn()) {
      if constexpr (has_fragments && Team::copies_async) {
        if (k_tiles == count && count > stages + 1 &&
            try_to_stream(team, block, count - stages, ahead, columns, pipeline, sums)) {
          ahead += (count - stages) * tile_k;
          k_tiles = stages;
        }
      }
      const bool has_started = k_tiles <= count;
      const auto left = static_cast<int>(smaller<Index>(k_tiles, 64));
      if (has_started) {
        if constexpr (Team::copies_async) {
          team.template wait_for_copies<stages - 2>();
          pipeline.loader_a.widen(pipeline.a_of(pipeline.reading));
          pipeline.loader_b.widen(pipeline.b_of(pipeline.reading));
        }
        team.barrier();
      }
      if (left >= stages) {
        const int k_count = left == stages ? last_k_count : tile_k;
        pipeline.loader_a.load(team, ahead, k_count, pipeline.a_of(pipeline.filling));
        pipeline.loader_b.load(team, ahead, k_count, pipeline.b_of(pipeline.filling));
        if (left == stages) epilogue_.prefetch(team, block);
      }
      if constexpr (Team::copies_async) team.commit_copies();
      if (has_started && columns > 0) {
        const int k_count =
            (left == 1 ? last_k_count : tile_k) - corner.warp_k * Accumulators::step;
        multiply_stage(team, pipeline, k_count, columns, sums);
      }
      if (left >= stages) {
        pipeline.loader_a.deliver(pipeline.a_of(pipeline.filling));
        pipeline.loader_b.deliver(pipeline.b_of(pipeline.filling));
      }
    }
  }

  LONGSTRIDE_INLINE void multiply_stage([[maybe_unused]] const Team& team, const Pipeline& pipeline,
                                        int k_count, [[maybe_unused]] int columns,
                                        Accumulators& sums) const {
    auto a = pipeline.current(pipeline.a);
    auto b = pipeline.current(pipeline.b);
    LONGSTRIDE_NO_UNROLL
    for (int done = 0; done < k_count; done += step_stride) {
      if constexpr (has_fragments) {
        typename Accumulators::Fragments halves[2];
        LONGSTRIDE_UNROLL
        for (int half = 0; half < 2; ++half) {
          Accumulators::read(team, a.after(half * Accumulators::step / 2),
                             b.after(half * Accumulators::step / 2), halves[half]);
        }
        LONGSTRIDE_UNROLL
        for (const auto& half : halves)
          sums.multiply(team, half, columns, conjugate_a_, imaginary_parts_, [](int, int) {});
      } else {
        with_imaginary_parts<Element>(
            imaginary_parts_, [&](ImaginaryParts has) { sums.add(a, b, conjugate_a_, has); });
      }
      if constexpr (tile_k == step_stride) break;
      a = a.after(step_stride);
      b = b.after(step_stride);
    }
  }

  /// Where arithmetic sets the time, every instruction beside it counts, so the commonest ways to
  /// copy get loops of their own.
  LONGSTRIDE_INLINE bool try_to_stream(const Team& team, const Block& block, Index k_tiles,
                                       [[maybe_unused]] Index ahead, int columns,
                                       Pipeline& pipeline, Accumulators& sums) const {
    if constexpr (is_large) {
      const bool is_full = block.rows == tile_rows && block.columns == Shape::columns;
      if (a_.is_in_chunks() && b_.is_in_chunks()) {
        if (a_.gathers_k() || b_.gathers_k()) {
          gather<StageCopies::gathered_k>(team, k_tiles, ahead, pipeline, sums);
          return true;
        }
        if (a_.is_selected || b_.is_selected) {
          gather<StageCopies::gathered_rows>(team, k_tiles, ahead, pipeline, sums);
          return true;
        }
        if (is_full) {
          stream<StageCopies::all_chunks>(team, k_tiles, Shape::columns, pipeline, sums);
          return true;
        }
      } else if (is_full && a_.is_in_elements() && b_.is_in_elements()) {
        stream<StageCopies::all_elements>(team, k_tiles, Shape::columns, pipeline, sums);
        return true;
      }
    }
    if (!a_.is_plain || !b_.is_plain) return false;
    stream<StageCopies::plain>(team, k_tiles, columns, pipeline, sums);
    return true;
  }

  template <StageCopies Copies>
  LONGSTRIDE_INLINE void gather(const Team& team, Index k_tiles, Index ahead, Pipeline& pipeline,
                                Accumulators& sums) const {
    static_assert(stages > 2, "an early refill would look up lines beyond the last stage");
    pipeline.loader_a.template start_gathering<Copies>(ahead);
    pipeline.loader_b.template start_gathering<Copies>(ahead);
    stream<Copies>(team, k_tiles, Shape::columns, pipeline, sums);
  }

  /// Whole stages of operands that are not widened. Fragments are read half a step ahead, so that
  /// the MMA units have work on both sides of a barrier.
  template <StageCopies Copies>
  LONGSTRIDE_INLINE void stream(const Team& team, Index k_tiles, int columns, Pipeline& pipeline,
                                Accumulators& sums) const {
    // With only two stages, copies need more time than a turn. A second barrier lets them start as
    // soon as their stage has been read.
    constexpr bool refills_early = stages == 2;
    constexpr int half_steps = 2 * tile_k / step_stride;
    const auto copy = [&](int stage, int which, int shares) {
      pipeline.loader_a.template copy_share<Copies>(team, pipeline.a_of(stage), which, shares,
                                                    k_tiles > 1);
      pipeline.loader_b.template copy_share<Copies>(team, pipeline.b_of(stage), which, shares,
                                                    k_tiles > 1);
    };
    if constexpr (refills_early) {
      copy(pipeline.filling, 0, 1);
      team.commit_copies();
    }
    typename Accumulators::Fragments halves[2]{};
    LONGSTRIDE_NO_UNROLL
    for (; k_tiles > 0; --k_tiles, pipeline.turn()) {
      team.template wait_for_copies<stages - (refills_early ? 1 : 2)>();
      team.barrier();
      const auto a = pipeline.current(pipeline.a);
      const auto b = pipeline.current(pipeline.b);
      LONGSTRIDE_UNROLL
      for (int half = 0; half < half_steps; ++half) {
        const int done = half / 2 * step_stride + half % 2 * Accumulators::step / 2;
        Accumulators::read(team, a.after(done), b.after(done), halves[half % 2]);
        sums.multiply(team, halves[1 - half % 2], columns, conjugate_a_, {},
                      [&](int which, int shares) {
                        if (!refills_early && half == 0) copy(pipeline.filling, which, shares);
                        if (refills_early && half == half_steps - 1 && which == 0) {
                          team.barrier();
                          if (k_tiles > 1) copy(pipeline.reading, 0, 1);
                        }
                      });
      }
      team.commit_copies();
    }
    sums.multiply(team, halves[1], columns, conjugate_a_, {}, [](int, int) {});
  }

  template <int First>
  LONGSTRIDE_INLINE void write(const Team& team, Corner corner, const Block& block,
                               const Accumulators& sums) const {
    constexpr int own_first = First % warp_columns;
    constexpr int own_end = smaller(own_first + pass_columns, int{warp_columns});
    auto* staged = team.template scratch<Scalar>();
    const int offset = corner.column + own_first - First;
    team.barrier();
    if (warps_across == 1 || (offset >= 0 && offset < pass_columns)) {
      Scalar* mine = staged + (corner.warp_k * TileEpilogue::partial_size +
                               offset * TileEpilogue::pitch + corner.row);
      sums.template for_each<own_first, own_end>(
          team.lane(), [&](int row, int column, const auto& sum) {
            mine[(column - own_first) * TileEpilogue::pitch + row] = static_cast<Scalar>(sum);
          });
    }
    team.barrier();
    epilogue_.write(team,
                    {block.c, block.first_row, block.first_column + First, block.rows,
                     smaller(block.columns - First, int{pass_columns})},
                    staged);
    if constexpr (First + pass_columns < Shape::columns) {
      if (First + pass_columns < block.columns)
        write<First + pass_columns>(team, corner, block, sums);
    }
  }

  Index split_k_tiles_;
  Index longer_splits_;
  typename LoaderA::Source a_;
  typename LoaderB::Source b_;
  TileEpilogue epilogue_;
  std::byte* c_;
  Index matrix_stride_;
  Index split_stride_;
  Index m_;
  Index n_;
  Index k_;
  Divisor tiles_;
  Divisor splits_;
  /// Teams that run together cover a near-square part of C, and share their panels in the cache.
  Divisor band_tiles_;
  Divisor last_band_;
  Index full_bands_;
  Index teams_;
  int columns_;
  bool conjugate_a_;
  ImaginaryParts imaginary_parts_;
};

}  // namespace longstride::detail::gemm
