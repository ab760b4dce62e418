#pragma once

#include <longstride/gemm/team/accumulators.hpp>
#include <longstride/gemm/team/epilogue.hpp>
#include <longstride/gemm/team/panel_loader.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// Factors is the type that A and B have in scratch memory: C's own, or a narrower one.
template <ScalarType Factors, int Rows, int Columns, int Depth, int Stages, int WarpsAcross,
          int WarpsDeep, int Teams>
struct TileShape {
  static constexpr bool has_halves = Factors <= ScalarType::bfloat16;
  static constexpr bool has_brain_floats = Factors == ScalarType::bfloat16;
  template <class Scalar>
  using Factor =
      std::conditional_t<Factors == ScalarType::float32, float,
                         std::conditional_t<Factors == ScalarType::float64, double, Scalar>>;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int depth = Depth;
  static constexpr int stages = Stages;
  static constexpr int warps_across = WarpsAcross;
  static constexpr int warps_deep = WarpsDeep;
  static constexpr int teams_per_processor = Teams;
};

/// A team makes one tile of C from panels that stream through scratch memory. Its warps share the
/// tile, and in small tiles the depths. It reads all of k before it writes, so C may be an operand
/// if a tile spans it.
template <class Team, class Scalar, class Shape>
class TiledProduct {
  static constexpr int warps = 4;
  static constexpr int warps_deep = Shape::warps_deep;
  static constexpr int warps_across = Shape::warps_across;
  static constexpr int warps_down = warps / warps_deep / warps_across;
  static constexpr int tile_rows = Shape::rows;
  static constexpr int warp_rows = tile_rows / warps_down;
  static constexpr int warp_columns = Shape::columns / warps_across;
  static constexpr int depth = Shape::depth;
  static constexpr int stages = Team::copies_async ? Shape::stages : 2;
  static constexpr bool has_fragments =
      Shape::has_halves || (Team::multiplies_matrices && warp_rows >= 2 * Team::Fragments::side);

  using Factor = typename Shape::template Factor<Scalar>;
  /// Plain sums have C's precision, and are complex only if the factors are.
  using PlainSum = std::conditional_t<is_complex<Factor>, Scalar, RealOf<Scalar>>;
  using Sums = std::conditional_t<
      Shape::has_halves, HalfUnitSums<Team, Shape::has_brain_floats, warp_rows, warp_columns>,
      std::conditional_t<has_fragments, MatrixUnitSums<Team, Factor, warp_rows, warp_columns>,
                         LaneSums<Team, PlainSum, warp_rows, warp_columns>>>;
  using Element = typename Sums::Element;
  using PanelA = typename Sums::template Layout<tile_rows, depth>;
  using PanelB = typename Sums::template Layout<Shape::columns, depth>;
  static constexpr int stage_size = PanelA::size + PanelB::size;
  static constexpr int last_stage = (stages - 1) * stage_size;
  static constexpr int step_stride = warps_deep * Sums::step;
  static constexpr Index band_height = 8;
  static constexpr bool is_large =
      Team::copies_async && !Shape::has_halves && tile_rows * Shape::columns >= 8192;
  static_assert(depth % step_stride == 0);

 public:
  static constexpr int threads = warps * Team::lanes;

 private:
  using LoaderA = PanelLoader<Team, PanelA, threads, Sums::step>;
  using LoaderB = PanelLoader<Team, PanelB, threads, Sums::step>;
  /// The sums leave through scratch memory, this many columns at a time.
  static constexpr int pass_columns = smaller(
      int{Shape::columns}, 32768 / (warps_deep * tile_rows * static_cast<int>(sizeof(Scalar))));
  using Writer = TileWriter<Team, Scalar, tile_rows, pass_columns, warps_deep, threads>;
  using Block = typename Writer::Block;

 public:
  static constexpr int teams_per_processor = Shape::teams_per_processor;
  static constexpr int scratch_bytes =
      larger(stages * stage_size * static_cast<int>(sizeof(Element)), int{Writer::scratch_bytes});

  /// Tiles are `columns` wide, which may be less than the shape's.
  TiledProduct(const Product& product, const DepthSplit& split, int columns)
      : part_stages_(ceil_div(product.k(), depth) / split.parts),
        longer_parts_(ceil_div(product.k(), depth) % split.parts),
        a_(product.a, tile_rows),
        b_(product.b.transposed(), columns),
        writer_(product),
        c_(product.c.data),
        matrix_stride_(product.c.matrices.stride),
        part_stride_(split.bytes_apart),
        m_(product.m()),
        n_(product.n()),
        k_(product.k()),
        tiles_(ceil_div(m_, tile_rows) * ceil_div(n_, columns)),
        parts_(split.parts),
        band_tiles_(band_height * ceil_div(n_, columns)),
        last_band_((ceil_div(m_, tile_rows) - 1) % band_height + 1),
        full_bands_(ceil_div(m_, tile_rows) / band_height),
        teams_(tiles_.value() * split.parts * product.count()),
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
    const Index part = parts_.take_digit(matrix);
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
    const Block block{c_ + matrix * matrix_stride_ + part * part_stride_, rows.begin, columns.begin,
                      static_cast<int>(rows.size()), static_cast<int>(columns.size())};

    // Teams that share a processor then leave different units idle beyond the last row.
    const int role =
        static_cast<int>((team.warp() + team.rank() + team.rank() / 128) & (warps - 1));
    const Corner corner{role % warps_down * warp_rows,
                        role / warps_down % warps_across * warp_columns,
                        role / (warps_down * warps_across)};
    Sums sums;
    accumulate(team, corner, block, matrix, part, sums);
    write<0>(team, corner, block, sums);
  }

 private:
  /// Of a warp's part of the tile.
  struct Corner {
    int row;
    int column;
    int slice;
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

    template <class Layout>
    [[nodiscard]] LONGSTRIDE_INLINE PanelReader<Layout> current(PanelReader<Layout> reader) const {
      reader.start += reading;
      return reader;
    }

    LONGSTRIDE_INLINE void turn() {
      filling = reading;
      reading = reading == last_stage ? 0 : reading + stage_size;
    }
  };

  template <class Layout>
  LONGSTRIDE_INLINE static PanelReader<Layout> reader(const Element* panel, bool by_depth, int row,
                                                      int slice, int lane_start) {
    return {panel + arch::kept_in_registers(Layout::place(by_depth, row, slice * Sums::step) +
                                            lane_start),
            by_depth, Layout::place(by_depth, Sums::granule, 0)};
  }

  /// Turns count down. The first few only load, and the last few only multiply.
  LONGSTRIDE_INLINE void accumulate(const Team& team, Corner corner, const Block& block,
                                    Index matrix, Index part, Sums& sums) const {
    const Index count = part_stages_ + (part < longer_parts_ ? 1 : 0);
    Index ahead = depth * (part * part_stages_ + smaller(part, longer_parts_));
    const int last_depths = arch::kept_in_registers(
        static_cast<int>(smaller<Index>(k_ - ahead - (count - 1) * depth, depth)));
    const int columns =
        arch::kept_in_registers(corner.row < block.rows ? block.columns - corner.column : 0);
    const bool a_by_depth = PanelA::may_be_by_depth && a_.by_depth;
    const bool b_by_depth = PanelB::may_be_by_depth && b_.by_depth;
    auto* scratch = team.template scratch<Element>();
    Pipeline pipeline{
        {a_, team.thread(), matrix, block.first_row, block.rows, ahead},
        {b_, team.thread(), matrix, block.first_column, block.columns, ahead},
        reader<PanelA>(scratch, a_by_depth, corner.row, corner.slice,
                       Sums::template start_in_a<PanelA>(a_by_depth, team.lane())),
        reader<PanelB>(scratch + PanelA::size, b_by_depth, corner.column, corner.slice,
                       Sums::template start_in_b<PanelB>(b_by_depth, team.lane())),
        scratch};

    LONGSTRIDE_NO_UNROLL
    for (Index turns = count + stages - 1; turns > 0; --turns, ahead += depth, pipeline.turn()) {
      if constexpr (has_fragments && Team::copies_async) {
        if (turns == count && count > stages + 1 &&
            try_to_stream(team, block, count - stages, ahead, columns, pipeline, sums)) {
          ahead += (count - stages) * depth;
          turns = stages;
        }
      }
      const bool has_started = turns <= count;
      const auto left = static_cast<int>(smaller<Index>(turns, 64));
      if (has_started) {
        if constexpr (Team::copies_async) {
          team.template wait_for_copies<stages - 2>();
          pipeline.loader_a.widen(pipeline.a_of(pipeline.reading));
          pipeline.loader_b.widen(pipeline.b_of(pipeline.reading));
        }
        team.barrier();
      }
      if (left >= stages) {
        const int depths = left == stages ? last_depths : depth;
        pipeline.loader_a.load(team, ahead, depths, pipeline.a_of(pipeline.filling));
        pipeline.loader_b.load(team, ahead, depths, pipeline.b_of(pipeline.filling));
        if (left == stages) writer_.prefetch(team, block);
      }
      if constexpr (Team::copies_async) team.commit_copies();
      if (has_started && columns > 0) {
        const int depths = (left == 1 ? last_depths : depth) - corner.slice * Sums::step;
        multiply_stage(team, pipeline, depths, columns, sums);
      }
      if (left >= stages) {
        pipeline.loader_a.deliver(pipeline.a_of(pipeline.filling));
        pipeline.loader_b.deliver(pipeline.b_of(pipeline.filling));
      }
    }
  }

  LONGSTRIDE_INLINE void multiply_stage([[maybe_unused]] const Team& team, const Pipeline& pipeline,
                                        int depths, [[maybe_unused]] int columns,
                                        Sums& sums) const {
    auto a = pipeline.current(pipeline.a);
    auto b = pipeline.current(pipeline.b);
    LONGSTRIDE_NO_UNROLL
    for (int done = 0; done < depths; done += step_stride) {
      if constexpr (has_fragments) {
        typename Sums::Fragments halves[2];
        LONGSTRIDE_UNROLL
        for (int half = 0; half < 2; ++half) {
          Sums::read(team, a.after(half * Sums::step / 2), b.after(half * Sums::step / 2),
                     halves[half]);
        }
        LONGSTRIDE_UNROLL
        for (const auto& half : halves)
          sums.multiply(team, half, columns, conjugate_a_, imaginary_parts_, [](int, int) {});
      } else {
        with_imaginary_parts<Element>(
            imaginary_parts_, [&](ImaginaryParts has) { sums.add(a, b, conjugate_a_, has); });
      }
      if constexpr (depth == step_stride) break;
      a = a.after(step_stride);
      b = b.after(step_stride);
    }
  }

  /// Where arithmetic sets the time, every instruction beside it counts, so the commonest ways to
  /// copy get loops of their own.
  LONGSTRIDE_INLINE bool try_to_stream(const Team& team, const Block& block, Index turns,
                                       [[maybe_unused]] Index ahead, int columns,
                                       Pipeline& pipeline, Sums& sums) const {
    if constexpr (is_large) {
      const bool is_full = block.rows == tile_rows && block.columns == Shape::columns;
      if (a_.is_in_chunks() && b_.is_in_chunks()) {
        if (a_.gathers_depths() || b_.gathers_depths()) {
          gather<StageCopies::gathered_depths>(team, turns, ahead, pipeline, sums);
          return true;
        }
        if (a_.is_selected || b_.is_selected) {
          gather<StageCopies::gathered_rows>(team, turns, ahead, pipeline, sums);
          return true;
        }
        if (is_full) {
          stream<StageCopies::all_chunks>(team, turns, Shape::columns, pipeline, sums);
          return true;
        }
      } else if (is_full && a_.is_in_elements() && b_.is_in_elements()) {
        stream<StageCopies::all_elements>(team, turns, Shape::columns, pipeline, sums);
        return true;
      }
    }
    if (!a_.is_plain || !b_.is_plain) return false;
    stream<StageCopies::plain>(team, turns, columns, pipeline, sums);
    return true;
  }

  template <StageCopies Copies>
  LONGSTRIDE_INLINE void gather(const Team& team, Index turns, Index ahead, Pipeline& pipeline,
                                Sums& sums) const {
    static_assert(stages > 2, "an early refill would look up lines beyond the last stage");
    pipeline.loader_a.template start_gathering<Copies>(ahead);
    pipeline.loader_b.template start_gathering<Copies>(ahead);
    stream<Copies>(team, turns, Shape::columns, pipeline, sums);
  }

  /// Whole stages of operands that are not widened. Fragments are read half a step ahead, so that
  /// the matrix units have work on both sides of a barrier.
  template <StageCopies Copies>
  LONGSTRIDE_INLINE void stream(const Team& team, Index turns, int columns, Pipeline& pipeline,
                                Sums& sums) const {
    // With only two stages, copies need more time than a turn. A second barrier lets them start as
    // soon as their stage has been read.
    constexpr bool refills_early = stages == 2;
    constexpr int half_steps = 2 * depth / step_stride;
    const auto copy = [&](int stage, int which, int shares) {
      pipeline.loader_a.template copy_share<Copies>(team, pipeline.a_of(stage), which, shares,
                                                    turns > 1);
      pipeline.loader_b.template copy_share<Copies>(team, pipeline.b_of(stage), which, shares,
                                                    turns > 1);
    };
    if constexpr (refills_early) {
      copy(pipeline.filling, 0, 1);
      team.commit_copies();
    }
    typename Sums::Fragments halves[2]{};
    LONGSTRIDE_NO_UNROLL
    for (; turns > 0; --turns, pipeline.turn()) {
      team.template wait_for_copies<stages - (refills_early ? 1 : 2)>();
      team.barrier();
      const auto a = pipeline.current(pipeline.a);
      const auto b = pipeline.current(pipeline.b);
      LONGSTRIDE_UNROLL
      for (int half = 0; half < half_steps; ++half) {
        const int done = half / 2 * step_stride + half % 2 * Sums::step / 2;
        Sums::read(team, a.after(done), b.after(done), halves[half % 2]);
        sums.multiply(team, halves[1 - half % 2], columns, conjugate_a_, {},
                      [&](int which, int shares) {
                        if (!refills_early && half == 0) copy(pipeline.filling, which, shares);
                        if (refills_early && half == half_steps - 1 && which == 0) {
                          team.barrier();
                          if (turns > 1) copy(pipeline.reading, 0, 1);
                        }
                      });
      }
      team.commit_copies();
    }
    sums.multiply(team, halves[1], columns, conjugate_a_, {}, [](int, int) {});
  }

  template <int First>
  LONGSTRIDE_INLINE void write(const Team& team, Corner corner, const Block& block,
                               const Sums& sums) const {
    constexpr int own_first = First % warp_columns;
    constexpr int own_end = smaller(own_first + pass_columns, int{warp_columns});
    auto* staged = team.template scratch<Scalar>();
    const int offset = corner.column + own_first - First;
    team.barrier();
    if (warps_across == 1 || (offset >= 0 && offset < pass_columns)) {
      Scalar* mine =
          staged + (corner.slice * Writer::slice_size + offset * Writer::pitch + corner.row);
      sums.template for_each<own_first, own_end>(
          team.lane(), [&](int row, int column, const auto& sum) {
            mine[(column - own_first) * Writer::pitch + row] = static_cast<Scalar>(sum);
          });
    }
    team.barrier();
    writer_.write(team,
                  {block.c, block.first_row, block.first_column + First, block.rows,
                   smaller(block.columns - First, int{pass_columns})},
                  staged);
    if constexpr (First + pass_columns < Shape::columns) {
      if (First + pass_columns < block.columns)
        write<First + pass_columns>(team, corner, block, sums);
    }
  }

  Index part_stages_;
  Index longer_parts_;
  typename LoaderA::Source a_;
  typename LoaderB::Source b_;
  Writer writer_;
  std::byte* c_;
  Index matrix_stride_;
  Index part_stride_;
  Index m_;
  Index n_;
  Index k_;
  Divisor tiles_;
  Divisor parts_;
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
