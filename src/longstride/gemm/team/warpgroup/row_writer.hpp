#pragma once

// Writes the sums of a warpgroup to C. Each warp turns eight rows at a time in scratch memory, so
// that its lanes lie side by side in a row.

#include <longstride/arch/warpgroups.hpp>
#include <longstride/base/half.hpp>
#include <longstride/gemm/elements.hpp>

namespace longstride::detail::gemm {

template <class Team, int Columns>
class RowWriter {
  using Fragments = typename Team::Fragments;
  static constexpr int rows_at_once = Fragments::side;
  static constexpr int pitch = Columns + 8;
  static constexpr int per_lane = Columns / Team::lanes;

 public:
  static constexpr int bytes_per_warp = rows_at_once * pitch * int{sizeof(float)};

  explicit RowWriter(const Product& product)
      : c_(product.c), to_float_(product), to_half_(product), to_brain_float_(product) {}

  /// `sums` are those of one box, whose first row this warp has as `row` of the matrix at `offset`.
  LONGSTRIDE_INLINE void write(const Team& team, const float (&sums)[Columns / 2], Index offset,
                               Index row, Index column) const {
    float* turned = team.template scratch<float>() + team.warp() * rows_at_once * pitch;
    auto* mine = reinterpret_cast<Pair*>(turned + Fragments::group(team.lane()) * pitch) +
                 Fragments::k_of(team.lane());
    LONGSTRIDE_UNROLL
    for (int half = 0; half < 2; ++half, row += rows_at_once) {
      if (row >= c_.rows.extent) return;
      team.warp_barrier();
      LONGSTRIDE_UNROLL
      for (int i = 0; i < Columns / 2; i += 4)
        mine[i] = {sums[i + 2 * half], sums[i + 2 * half + 1]};
      team.warp_barrier();
      const Place place{turned + team.lane(), c_.data + offset, row, column + team.lane()};
      if (c_.type == ScalarType::float32) {
        write_rows(to_float_, place);
      } else if (c_.type == ScalarType::float16) {
        write_rows(to_half_, place);
      } else {
        write_rows(to_brain_float_, place);
      }
    }
  }

 private:
  struct alignas(8) Pair {
    float first;
    float second;
  };

  struct Place {
    const float* sums;
    std::byte* matrix;
    Index row;
    Index column;
  };

  template <class Stored>
  LONGSTRIDE_INLINE void write_rows(const Update<Stored, float>& update, const Place& place) const {
    constexpr int together = per_lane > 2 ? 1 : 2;
    const int rows = static_cast<int>(smaller<Index>(c_.rows.extent - place.row, rows_at_once));
    const int columns = static_cast<int>(smaller<Index>(c_.columns.extent - place.column, Columns));
    std::byte* starts[per_lane];
    LONGSTRIDE_UNROLL
    for (int i = 0; i < per_lane; ++i)
      starts[i] = place.matrix + c_.columns.clamped_offset(place.column + Index{i} * Team::lanes);
    LONGSTRIDE_NO_UNROLL
    for (int row = 0; row < rows; row += together) {
      std::byte* elements[together * per_lane];
      LONGSTRIDE_UNROLL
      for (int i = 0; i < together * per_lane; ++i)
        elements[i] = starts[i % per_lane] + c_.rows.clamped_offset(place.row + row + i / per_lane);
      update(
          elements,
          [&](int i) { return row + i / per_lane < rows && i % per_lane * Team::lanes < columns; },
          [&](int i) {
            return place.sums[(row + i / per_lane) * pitch + i % per_lane * Team::lanes];
          });
    }
  }

  Operand c_;
  Update<float, float> to_float_;
  Update<Half<false>, float> to_half_;
  Update<Half<true>, float> to_brain_float_;
};

}  // namespace longstride::detail::gemm
