#pragma once

#include <algorithm>

#include <longstride/dense_lu/team/pivots.hpp>
#include <longstride/dense_lu/team/stage.hpp>
#include <longstride/dense_lu/tuning.hpp>

namespace longstride::detail::dense_lu {

/// A thread holds a whole matrix in its registers.
template <class Team, class Scalar, int Widest>
struct EliminateInThreads {
  static constexpr int widest = Widest;
  static constexpr int matrix_bytes = Widest * Widest * static_cast<int>(sizeof(Scalar));
  /// The smallest matrices are too little work for a thread, which takes several in turn.
  static constexpr int matrices = std::clamp(tuning::least_staged_bytes / matrix_bytes, 64, 512);
  static constexpr int threads = smaller(matrices, 128);
  static constexpr int teams_per_processor =
      tuning::teams_with_tiles(threads, matrix_bytes * 3 / 2);
  using Stage = StageShape<matrices, Widest, Widest>;
  static constexpr int scratch_bytes = Stage::places * sizeof(Scalar) + 4 * (matrices + 1);

  Elimination job;
  std::uint64_t* first_singular;
  StagedMatrices<Stage> given{job.given, job.width};
  StagedMatrices<Stage> result{job.result, job.width};

  using Rows = Scalar[Widest][Widest];

  LONGSTRIDE_INLINE void operator()(const Team& team) const {
    auto* stage = team.template scratch<Scalar>();
    auto* is_left_out = reinterpret_cast<std::uint32_t*>(stage + Stage::places);
    if (team.thread() == 0) is_left_out[matrices] = 0;
    given.template load<threads>(team, job.count, stage);
    LONGSTRIDE_NO_UNROLL
    for (int own = team.thread(); own < matrices; own += threads) {
      const Index which = team.rank() * matrices + own;
      const bool is_done =
          which < job.count && eliminate(which, stage + own * Stage::matrix_distance);
      is_left_out[own] = is_done ? 0 : 1;
      if (is_done) continue;
      team.set_bits(is_left_out + matrices, std::uint32_t{1});
      if (which < job.count) Kokkos::atomic_min(first_singular, static_cast<std::uint64_t>(which));
    }
    result.template store<threads>(team, stage, is_left_out);
  }

  /// Returns whether the matrix is sound.
  LONGSTRIDE_INLINE bool eliminate(Index which, Scalar* staged) const {
    Rows a;
    int order[Widest];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Widest; ++i) {
      order[i] = i;
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Widest; ++j) {
        const Scalar value = staged[j * Widest + i];
        a[i][j] = larger(i, j) < job.width ? value : Scalar{};
      }
    }
    bool is_sound = true;
    LONGSTRIDE_UNROLL
    for (int k = 0; k < Widest; ++k) {
      if (k >= job.width) continue;
      raise_pivot(a, order, k);
      is_sound &= is_sound_pivot(a[k][k]);
      factor_column(a, k);
      if (job.inverts()) invert_column(a, k);
    }
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Widest; ++j) {
      if (j >= job.width) continue;
      // The inverse of a matrix whose rows were reordered has its columns in that order.
      Scalar* column = staged + (job.inverts() ? order[j] : j) * Widest;
      if (!job.inverts()) job.row_order[which * job.width + j] = static_cast<Row>(order[j]);
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Widest; ++i) {
        is_sound &= is_finite(a[i][j]);
        column[i] = a[i][j];
      }
    }
    return is_sound;
  }

  LONGSTRIDE_INLINE static void raise_pivot(Rows& a, int (&order)[Widest], int k) {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Widest; ++i) {
      if (i <= k || !(pivot_size(a[i][k]) > pivot_size(a[k][k]))) continue;
      Kokkos::kokkos_swap(order[i], order[k]);
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Widest; ++j) Kokkos::kokkos_swap(a[i][j], a[k][j]);
    }
  }

  LONGSTRIDE_INLINE static void factor_column(Rows& a, int k) {
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Widest; ++i) {
      if (i <= k) continue;
      a[i][k] = over_pivot(a[i][k], a[k][k]);
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Widest; ++j) {
        if (j > k) subtract_product(a[i][j], a[i][k], a[k][j]);
      }
    }
  }

  /// The rest of a step of Gauss-Jordan elimination, which changes no later pivot.
  LONGSTRIDE_INLINE static void invert_column(Rows& a, int k) {
    const Scalar reciprocal = divide(Scalar(1), a[k][k]);
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Widest; ++j) {
      if (j >= k) continue;
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Widest; ++i) {
        if (i > k) subtract_product(a[i][j], a[i][k], a[k][j]);
      }
    }
    LONGSTRIDE_UNROLL
    for (int j = 0; j < Widest; ++j) a[k][j] = j == k ? reciprocal : a[k][j] * reciprocal;
    LONGSTRIDE_UNROLL
    for (int i = 0; i < Widest; ++i) {
      if (i > k) a[i][k] = -a[i][k];
      if (i >= k) continue;
      const Scalar multiplier = a[i][k];
      a[i][k] = Scalar{};
      LONGSTRIDE_UNROLL
      for (int j = 0; j < Widest; ++j) subtract_product(a[i][j], multiplier, a[k][j]);
    }
  }
};

}  // namespace longstride::detail::dense_lu
