#pragma once

#include <span>
#include <vector>

#include <longstride/core/array.hpp>
#include <longstride/sparse/csr.hpp>
#include <longstride/sparse/groups.hpp>
#include <longstride/triangular/host/stages.hpp>
#include <longstride/triangular/options.hpp>

namespace longstride::detail {

/// A row gets enough lanes, up to a warp, for each to hold this many entries in registers.
inline constexpr int entries_per_lane = 4;

/// Up to a warp's worth of consecutive positions whose rows take the same number of lanes.
struct Slice {
  Index first_position;
  Index order_and_lanes;

  /// Where teams may wait, a position two levels back. Until it is solved, polling for this slice
  /// is only traffic.
  [[nodiscard]] LONGSTRIDE_INLINE Index gate() const { return (order_and_lanes >> 3) - 1; }
  /// Where they may not, the level of all its rows.
  [[nodiscard]] LONGSTRIDE_INLINE Index level() const { return gate(); }
  [[nodiscard]] LONGSTRIDE_INLINE int lanes_shift() const {
    return static_cast<int>(order_and_lanes & 7);
  }
  LONGSTRIDE_INLINE static Slice make(Index first_position, Index gate_or_level, int lanes_shift) {
    return {first_position, (gate_or_level + 1) * 8 + lanes_shift};
  }
};

/// The triangle, with the operation applied and its rows in the order they are solved.
struct TriangularPlan {
  TriangularOptions options;
  Pattern pattern;
  ScalarType type = ScalarType::float64;
  Index level_count = 0;

  IndexBuffer row_at_position;
  /// Group 2p holds the off-diagonal entries of position p, and group 2p + 1 its diagonal one.
  /// Keys name unknowns: by position for teams, and otherwise by row.
  Groups entries;
  Buffer values;  ///< By entry.

  Stages stages;

  Index slice_count = 0;
  Buffer slices;
  /// The first slice of each level, and then their count. Only where teams may not wait.
  std::vector<Index> level_starts;
  Buffer unknowns;
  IndexBuffer position_of_row;
  /// How much of x the device's cache is taken to hold.
  Index cached_bytes = Index{16} << 20;
};

/// b or x. Strides are in bytes.
struct Vectors {
  std::byte* data;
  Index row_stride;
  Index column_stride;

  explicit Vectors(const Array& array)
      : data(array.data), row_stride(array.stride[0]), column_stride(array.stride[1]) {}

  [[nodiscard]] Vectors from_column(Index first) const {
    Vectors later = *this;
    later.data += first * column_stride;
    return later;
  }

  [[nodiscard]] LONGSTRIDE_INLINE std::byte* address(Index row, Index column) const {
    return data + row * row_stride + column * column_stride;
  }

  template <class Scalar>
  [[nodiscard]] LONGSTRIDE_INLINE Scalar& at(Index row, Index column) const {
    return *reinterpret_cast<Scalar*>(address(row, column));
  }
};

template <class Exec>
TriangularPlan make_triangular_plan(const Exec& exec, const Csr& matrix,
                                    const TriangularOptions& options);

template <class Exec>
void update_triangular_plan(const Exec& exec, TriangularPlan& plan, const Csr& matrix);

/// Solves with each of the triangles in turn. They have one size and type.
template <class Exec>
void solve_with_plans(const Exec& exec, const char* function, std::span<TriangularPlan> plans,
                      const Array& b, const Array& x);

}  // namespace longstride::detail
