#pragma once

// A team's matrices may pass through scratch memory, so that neighbouring threads read and write
// neighbouring elements whatever the strides and the pivots.

#include <algorithm>

#include <longstride/arch/bits.hpp>
#include <longstride/base/unaligned.hpp>
#include <longstride/dense_lu/jobs.hpp>

namespace longstride::detail::dense_lu {

/// Column-major places for Count matrices. An odd distance keeps them in different banks.
template <int Count, int ColumnDistance, int Columns>
struct StageShape {
  static constexpr int count = Count;
  static constexpr int column_distance = ColumnDistance;
  static constexpr int matrix_distance = (ColumnDistance * Columns) | 1;
  static constexpr int places = Count * matrix_distance;
};

/// Numbers the elements of a team's matrices in the order of their strides. An element's address
/// and its place are both linear in its number, and in the numbers of its line and its plane.
template <class Shape>
class StagedMatrices {
 public:
  StagedMatrices(const Matrices& stored, int width)
      : data_(stored.data),
        matrix_stride_(stored.matrix_stride),
        elements_(Shape::count * width * width) {
    struct Axis {
      int extent;
      Index stride;
      int distance;
    };
    Axis axes[] = {{width, stored.row_stride, 1},
                   {width, stored.column_stride, Shape::column_distance},
                   {Shape::count, stored.matrix_stride, Shape::matrix_distance}};
    if (axes[1].stride < axes[0].stride) std::swap(axes[0], axes[1]);
    is_interleaved_ = axes[2].stride < axes[0].stride;
    if (is_interleaved_) std::rotate(axes, axes + 2, axes + 3);
    for (int i = 0; i < 3; ++i) {
      const Axis inner = i > 0 ? axes[i - 1] : Axis{};
      strides_[i] = axes[i].stride - inner.extent * inner.stride;
      distances_[i] = axes[i].distance - inner.extent * inner.distance;
    }
    per_line_ = (1U << 31) / axes[0].extent + 1;
    per_plane_ = (1U << 31) / (axes[0].extent * axes[1].extent) + 1;
  }

  /// Ends with a barrier.
  template <int Threads, class Team, class Scalar>
  LONGSTRIDE_INLINE void load(const Team& team, Index count, Scalar* stage) const {
    const auto present =
        static_cast<int>(smaller<Index>(count - team.rank() * Shape::count, Index{Shape::count}));
    for_each_element<Threads, Scalar>(
        team, present == Shape::count, [&](int matrix) { return matrix < present; },
        [&](bool is_present, const std::byte* element, int place) {
          if constexpr (Team::copies_async) {
            team.copy_async(stage + place, reinterpret_cast<const Scalar*>(element), true,
                            is_present);
          } else if (is_present) {
            stage[place] = load_value<Scalar>(element);
          }
        });
    if constexpr (Team::copies_async) {
      team.commit_copies();
      team.template wait_for_copies<0>();
    }
    team.barrier();
  }

  /// Begins with a barrier. `is_left_out` has a flag for each matrix, and then one for any.
  template <int Threads, class Team, class Scalar>
  LONGSTRIDE_INLINE void store(const Team& team, const Scalar* stage,
                               const std::uint32_t* is_left_out) const {
    team.barrier();
    for_each_element<Threads, Scalar>(
        team, is_left_out[Shape::count] == 0, [&](int matrix) { return is_left_out[matrix] == 0; },
        [&](bool is_wanted, std::byte* element, int place) {
          const Scalar value = stage[place];
          if (is_wanted) store_value(value, element);
        });
  }

 private:
  /// Calls visit(is_wanted(matrix), element, place). Packed matrices need less arithmetic.
  template <int Threads, class Scalar, class Team, class Wanted, class Visit>
  LONGSTRIDE_INLINE void for_each_element(const Team& team, bool wants_all, const Wanted& is_wanted,
                                          const Visit& visit) const {
    std::byte* const first = data_ + team.rank() * Shape::count * matrix_stride_;
    const auto visit_number = [&](std::uint32_t number, bool is_packed) {
      const std::uint32_t doubled = 2 * number;
      const auto line = static_cast<std::uint32_t>(std::uint64_t{per_line_} * doubled >> 32);
      const auto plane = static_cast<std::uint32_t>(std::uint64_t{per_plane_} * doubled >> 32);
      const auto place =
          static_cast<int>(number * distances_[0] + line * distances_[1] + plane * distances_[2]);
      if (is_packed) return visit(true, first + number * sizeof(Scalar), place);
      visit(is_wanted(is_interleaved_ ? number % Shape::count : plane),
            first + (number * strides_[0] + line * strides_[1] + plane * strides_[2]), place);
    };
    std::uint32_t number = team.thread();
    if (wants_all && strides_[0] == bytes_of<Scalar> && strides_[1] == 0 && strides_[2] == 0) {
      LONGSTRIDE_NO_UNROLL
      for (; number + (batch - 1) * Threads < elements_; number += batch * Threads) {
        LONGSTRIDE_UNROLL
        for (int b = 0; b < batch; ++b) visit_number(number + b * Threads, true);
      }
    }
    LONGSTRIDE_NO_UNROLL
    for (; number < elements_; number += Threads) visit_number(number, false);
  }

  static constexpr int batch = 4;

  std::byte* data_;
  Index matrix_stride_;
  Index strides_[3]{};
  int distances_[3]{};
  std::uint32_t elements_;
  /// Reciprocals, as in SmallDivisor.
  std::uint32_t per_line_;
  std::uint32_t per_plane_;
  bool is_interleaved_;
};

}  // namespace longstride::detail::dense_lu
