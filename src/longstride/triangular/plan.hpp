#pragma once

#include <span>
#include <vector>

#include <longstride/core/array.hpp>
#include <longstride/core/pool.hpp>
#include <longstride/sparse/csr.hpp>
#include <longstride/sparse/groups.hpp>
#include <longstride/triangular/host/pipeline.hpp>
#include <longstride/triangular/options.hpp>
#include <longstride/triangular/team/schedule.hpp>

namespace longstride::detail::triangular {

/// The triangle, with the operation applied and its rows at the positions where they are solved.
struct OrderedTriangle {
  IndexArray row_at_position;
  /// The entries off the diagonal, in the order in which a serial solve would find their unknowns.
  IndexArray offsets;
  IndexArray keys;  ///< They name unknowns: by position for teams, and otherwise by row.
  void* values = nullptr;
  void* diagonal = nullptr;  ///< By position. Null for a unit diagonal.
  /// Set if the values and the diagonal still lie in the order of a matrix with these offsets.
  const std::uint32_t* stored_offsets = nullptr;
  int stored_step = 1;  ///< From one entry to the next there: -1 in an upper triangle.
};

struct TriangularPlan {
  TriangularOptions options;
  Pattern pattern;
  ScalarType type = ScalarType::float64;
  Index level_count = 0;
  Index entry_count = 0;  ///< Off the diagonal.

  /// Where the triangle's entries lie in the matrix. Empty if its rows can be read as they are.
  Groups sorted;
  /// One allocation for all arrays: on a device, each costs as much as a pass over the matrix.
  Buffer storage;
  OrderedTriangle triangle;  ///< Without values if they are shared.
  /// Shared values, and unless the entries are `sorted`, a copy of their offsets.
  Csr shared;
  Pipeline pipeline;
  SliceSchedule schedule;
  SharedPool pool = std::make_shared<Pool>();  ///< For the unknowns of each solve.
};

/// Whether the triangle is an upper one once the operation is applied.
inline bool runs_backward(const TriangularOptions& options) {
  return (options.triangle == Triangle::upper) == (options.operation == Operation::none);
}

inline bool shares_values(const TriangularPlan& plan) {
  return plan.options.values == Values::shared;
}

/// b or x. Strides are in bytes.
struct Vectors {
  std::byte* data;
  Index row_stride;
  Index column_stride;

  static Vectors of(const Array& array) { return {array.data, array.stride[0], array.stride[1]}; }

  [[nodiscard]] Vectors from_column(Index first) const {
    return {data + first * column_stride, row_stride, column_stride};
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
void update_triangular_plan(const Exec& exec, TriangularPlan& plan, const Csr& given);

/// Copies the values of a checked matrix into a triangle with the pattern of its plan.
template <class Form, class Exec>
void load_values(const Exec& exec, const Csr& matrix, const TriangularPlan& plan,
                 const OrderedTriangle& triangle);

/// For the plan of a `matrix` with sorted rows, and no operation. Waits for `exec`.
template <class Exec>
std::vector<Index> level_sizes(const Exec& exec, const TriangularPlan& plan, const Csr& matrix);

/// Solves with each of the triangles in turn. They have one size and type.
template <class Exec>
void solve_with_plans(const Exec& exec, const char* function, std::span<const TriangularPlan> plans,
                      const Array& b, const Array& x);

}  // namespace longstride::detail::triangular
