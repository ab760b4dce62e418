#pragma once

#include <longstride/gemm/team/batch/placed_tile.hpp>
#include <longstride/gemm/team/batch/sums.hpp>
#include <longstride/primitives/divisor.hpp>

namespace longstride::detail::gemm {

/// A team multiplies several small matrices at once, or a part of each. It makes one round over its
/// shares if k takes several stages. It reads all of k before it writes, so C may be A if a block
/// spans its columns.
template <class Team, class Scalar, class Sums, int Teams, int ScratchBytes>
class BatchProduct {
  using Tile = PlacedTile<Team, Scalar>;

 public:
  static constexpr int threads = batch_threads;
  static constexpr int teams_per_processor = Teams;
  static constexpr int scratch_bytes = ScratchBytes;

  BatchProduct(const Product& product, const BatchBlock& block, const BatchLayout& layout)
      : update_(product),
        only_stores_(product.alpha.real == 1 && product.alpha.imaginary == 0 &&
                     is_zero(product.beta)),
        block_(block),
        layout_(layout),
        blocks_down_(ceil_div(product.m(), block.rows)),
        blocks_(blocks_down_.value() * ceil_div(product.n(), block.columns)),
        steps_(static_cast<int>(ceil_div(product.k(), block.k))),
        first_matrices_(block.matrices_first ? block.matrices : 1),
        across_(layout.across),
        down_(layout.down),
        conjugation_{product.a.conjugate, product.b.conjugate, product.imaginary_parts()} {}

  [[nodiscard]] Index teams() const {
    return ceil_div(layout_.c.operand.matrices.extent, block_.matrices) * blocks_.value();
  }

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    const Operand& c = layout_.c.operand;
    const Corner corner = corner_of(team.rank());
    auto* scratch = team.template scratch<std::byte>();
    const Tile results(layout_.c, corner.c, corner.present, scratch + layout_.results_place);
    LONGSTRIDE_NO_UNROLL
    for (int round = 0; round < layout_.rounds; ++round) {
      const int number =
          round * (threads / Sums::threads) + (Sums::threads == 1 ? team.thread() : team.warp());
      const BatchShare share = share_of(number);
      const bool is_present = number < layout_.shares && share.matrix < corner.present.matrices;
      Sums sums(team, layout_, share);
      // A step loads the stage that the step before it has multiplied.
      int stage = 0;
      LONGSTRIDE_NO_UNROLL
      for (int step = 1 - block_.stages; step < steps_; ++step) {
        if (round == 0) load(team, corner, step + block_.stages - 1, stage);
        stage = stage + 1 == block_.stages ? 0 : stage + 1;
        if (step < 0) continue;
        if (round == 0) wait_for_stage(team);
        if (is_present) {
          sums.add(a_at(team, corner, step, stage).held(), b_at(team, corner, step, stage).held(),
                   corner.present, k_count(step), conjugation_);
        }
        if (layout_.rounds == 1 && (block_.stages_results || step + 1 < steps_)) team.barrier();
      }
      if (!is_present) continue;
      if (block_.stages_results) {
        store(sums, results.held() + share.matrix * layout_.c.matrix_pitch, layout_.c.row_pitch,
              layout_.c.column_pitch, corner.present);
      } else if (only_stores_) {
        store(sums, corner.c + times(share.matrix, c.matrices.stride), c.rows.stride,
              c.columns.stride, corner.present);
      } else {
        update(sums, corner.c + times(share.matrix, c.matrices.stride), corner.present);
      }
    }
    if (!block_.stages_results) return;
    team.barrier();
    if (only_stores_) {
      results.store(team.thread(), Store<Scalar>());
    } else {
      results.store(team.thread(), update_);
    }
  }

 private:
  /// The first elements of a team's block.
  struct Corner {
    std::byte* a;
    std::byte* b;
    std::byte* c;
    TileExtents present;
    bool is_outermost;
  };

  [[nodiscard]] LONGSTRIDE_INLINE Corner corner_of(Index group) const {
    const Operand& a = layout_.a.operand;
    const Operand& b = layout_.b.operand;
    const Operand& c = layout_.c.operand;
    Corner corner{a.data, b.data, c.data, {block_.matrices, block_.rows, block_.columns}, false};
    if (blocks_.value() > 1) {
      auto column = static_cast<int>(blocks_.take_digit(group));
      const int row = blocks_down_.take_digit(column) * block_.rows;
      column *= block_.columns;
      corner.a += times(row, a.rows.stride);
      corner.b += times(column, b.columns.stride);
      corner.c += times(row, c.rows.stride) + times(column, c.columns.stride);
      corner.present.rows = smaller(block_.rows, static_cast<int>(c.rows.extent) - row);
      corner.present.columns = smaller(block_.columns, static_cast<int>(c.columns.extent) - column);
    }
    const Index first = times(block_.matrices, group);
    corner.a += first * a.matrices.stride;
    corner.b += first * b.matrices.stride;
    corner.c += first * c.matrices.stride;
    constexpr Index per_chunk = chunk_bytes / sizeof(Scalar);
    if (first < per_chunk || first + block_.matrices + per_chunk > c.matrices.extent) {
      corner.is_outermost = true;
      corner.present.matrices =
          static_cast<int>(smaller<Index>(block_.matrices, c.matrices.extent - first));
    }
    return corner;
  }

  [[nodiscard]] LONGSTRIDE_INLINE BatchShare share_of(int number) const {
    const int matrix = first_matrices_.take_digit(number);
    const int column = across_.take_digit(number);
    const int row = down_.take_digit(number);
    return {matrix + number, row, column};
  }

  [[nodiscard]] LONGSTRIDE_INLINE int k_count(int step) const {
    return smaller(block_.k, static_cast<int>(layout_.a.operand.columns.extent) - step * block_.k);
  }

  [[nodiscard]] LONGSTRIDE_INLINE std::byte* room_of(const Team& team, int stage) const {
    return team.template scratch<std::byte>() + stage * (layout_.a.bytes + layout_.b.bytes);
  }

  [[nodiscard]] LONGSTRIDE_INLINE Tile a_at(const Team& team, const Corner& corner, int step,
                                            int stage) const {
    return {layout_.a,
            corner.a + times(step * block_.k, layout_.a.operand.columns.stride),
            {corner.present.matrices, corner.present.rows, k_count(step)},
            room_of(team, stage)};
  }

  [[nodiscard]] LONGSTRIDE_INLINE Tile b_at(const Team& team, const Corner& corner, int step,
                                            int stage) const {
    return {layout_.b,
            corner.b + times(step * block_.k, layout_.b.operand.rows.stride),
            {corner.present.matrices, k_count(step), corner.present.columns},
            room_of(team, stage) + layout_.a.bytes};
  }

  LONGSTRIDE_INLINE void load(const Team& team, const Corner& corner, int step, int stage) const {
    if (step < steps_) {
      a_at(team, corner, step, stage).load(team, corner.is_outermost);
      b_at(team, corner, step, stage).load(team, corner.is_outermost);
    }
    if constexpr (Team::copies_async) team.commit_copies();
  }

  LONGSTRIDE_INLINE void wait_for_stage(const Team& team) const {
    if constexpr (Team::copies_async) {
      if (block_.stages == 1) team.template wait_for_copies<0>();
      team.template wait_for_copies<1>();
    }
    team.barrier();
  }

  /// Into C, or with pitches into scratch memory.
  template <class Stride>
  LONGSTRIDE_INLINE static void store(const Sums& sums, std::byte* matrix, Stride row_stride,
                                      Stride column_stride, const TileExtents& present) {
    Stride columns[Sums::columns];
    bool has_column[Sums::columns];
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Sums::columns; ++j) {
      columns[j] =
          arch::kept_in_registers(static_cast<Stride>(times(sums.column(j), column_stride)));
      has_column[j] = sums.column(j) < present.columns;
    }
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Sums::rows; ++r) {
      if (sums.row(r) >= present.rows) break;
      std::byte* row =
          matrix + arch::kept_in_registers(static_cast<Stride>(times(sums.row(r), row_stride)));
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Sums::columns; ++j) {
        if (has_column[j]) store_value(sums(r, j), row + columns[j]);
      }
    }
  }

  LONGSTRIDE_INLINE void update(const Sums& sums, std::byte* matrix,
                                const TileExtents& present) const {
    const Operand& c = layout_.c.operand;
    LONGSTRIDE_UNROLL
    for (int r = 0; r < Sums::rows; ++r) {
      if (sums.row(r) >= present.rows) break;
      std::byte* elements[Sums::columns];
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Sums::columns; ++j)
        elements[j] =
            matrix + times(sums.row(r), c.rows.stride) + times(sums.column(j), c.columns.stride);
      update_(
          elements, [&](int j) { return sums.column(j) < present.columns; },
          [&](int j) { return sums(r, j); });
    }
  }

  Update<Scalar, Scalar> update_;
  bool only_stores_;
  BatchBlock block_;
  BatchLayout layout_;
  SmallDivisor blocks_down_;
  Divisor blocks_;
  int steps_;
  SmallDivisor first_matrices_;
  SmallDivisor across_;
  SmallDivisor down_;
  Conjugation conjugation_;
};

}  // namespace longstride::detail::gemm
