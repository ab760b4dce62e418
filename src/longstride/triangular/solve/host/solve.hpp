#pragma once

#include <longstride/base/divide.hpp>
#include <longstride/core/allocate.hpp>
#include <longstride/triangular/solve/host/side_by_side.hpp>
#include <longstride/triangular/solve/host/vector_rows.hpp>
#include <longstride/triangular/solve/job.hpp>

namespace longstride::detail::triangular {

/// Columns of b and x, and where their unknowns lie side by side while they are solved.
struct HostPass {
  Vectors b;
  Vectors x;
  Index columns;
  std::byte* side_by_side;  ///< Null if they do so in b and x.
  bool is_first = true;     ///< Of the triangles that are solved in turn.
  bool is_last = true;
};

/// Solves for Width columns. Indices is IndexArray, or a plain pointer if all indices are narrow.
template <class Scalar, class Stored, int Width, class Indices>
struct SolveRows {
  Indices offsets;
  Indices unknowns;
  Indices rows;
  const TriangularPlan& plan;
  const OrderedTriangle& triangle;
  HostPass pass;

  [[nodiscard]] Vectors working(const Vectors& given) const {
    if (pass.side_by_side == nullptr) return given;
    return {pass.side_by_side, Width * bytes_of<Scalar>, bytes_of<Scalar>};
  }

  void open(Span steps) const {
    if (pass.side_by_side != nullptr && pass.is_first) packing(pass.b).gather(rows_at(steps));
  }

  void close(Span steps) const {
    if (pass.side_by_side != nullptr && pass.is_last) packing(pass.x).scatter(rows_at(steps));
  }

  [[nodiscard]] SideBySide packing(const Vectors& given) const {
    return {given.data,       given.row_stride,  given.column_stride,     pass.columns,
            bytes_of<Scalar>, pass.side_by_side, Width * bytes_of<Scalar>};
  }

  [[nodiscard]] Span rows_at(Span steps) const {
    const Index size = plan.pattern.row_count;
    return runs_backward(plan.options) ? Span{size - steps.end, size - steps.begin} : steps;
  }

  void solve(Span positions) const {
    if constexpr (Width > 1 && !is_complex<Scalar> && std::is_pointer_v<Indices>) {
      const Vectors b = working(pass.b);
      const Vectors x = working(pass.x);
      solve_in_vectors<Scalar, Stored, Width>(
          {offsets, unknowns, rows, triangle.values, triangle.diagonal, b.data, b.row_stride,
           x.data, x.row_stride},
          positions);
    } else {
      if constexpr (Width == 1 && std::is_same_v<Scalar, Stored> && std::is_pointer_v<Indices>) {
        if (triangle.stored_offsets != nullptr) {
          return triangle.stored_step > 0 ? solve_in_scalars<1>(positions)
                                          : solve_in_scalars<-1>(positions);
        }
      }
      solve_in_scalars<0>(positions);
    }
  }

  /// StoredStep is the triangle's, or 0 if its values are in the plan's order.
  template <int StoredStep>
  void solve_in_scalars(Span positions) const {
    // Local copies stay in registers.
    const Vectors b = working(pass.b);
    const Vectors x = working(pass.x);
    const void* values = triangle.values;
    const void* diagonal = triangle.diagonal;
    const std::uint32_t* stored_offsets = triangle.stored_offsets;
    Index base = 0;
    const auto value = [values, &base](Index entry) {
      return Scalar(load_value<Stored>(values, StoredStep < 0 ? base - entry : base + entry));
    };
    const auto term = [x, value, keys = unknowns](Index entry, int column) {
      return value(entry) * load_value<Scalar>(x.address(keys[entry], 0), column);
    };
    Index entry = offsets[positions.begin];
    for (Index position = positions.begin; position < positions.end; ++position) {
      const Index row = rows[position];
      const Index end = offsets[position + 1];
      if constexpr (StoredStep > 0) base = stored_offsets[row] - entry;
      if constexpr (StoredStep < 0) base = stored_offsets[row + 1] + entry - 1;
      Scalar sums[Width];
      for (int c = 0; c < Width; ++c) sums[c] = load_value<Scalar>(b.address(row, 0), c);
      // In a long row, only one addition in four waits for the one before.
      for (; Width == 1 && end - entry >= 8; entry += 4) {
        sums[0] -=
            (term(entry, 0) + term(entry + 1, 0)) + (term(entry + 2, 0) + term(entry + 3, 0));
      }
      for (; entry < end; ++entry) {
        for (int c = 0; c < Width; ++c) sums[c] -= term(entry, c);
      }
      if (diagonal != nullptr) {
        const Scalar divisor =
            StoredStep != 0 ? value(end) : Scalar(load_value<Stored>(diagonal, position));
        for (Scalar& sum : sums) sum = divide(sum, divisor);
      }
      for (int c = 0; c < Width; ++c) store_value(sums[c], x.address(row, 0), c);
    }
  }
};

template <class Scalar, class Stored, int Width>
void solve_pass(const HostExecutor& host, const TriangularPlan& plan,
                const OrderedTriangle& triangle, const HostPass& pass) {
  const auto run = [&]<class Indices>(Indices offsets, Indices unknowns, Indices rows) {
    run_pipeline(
        "longstride::triangular::solve", host, plan.pipeline,
        SolveRows<Scalar, Stored, Width, Indices>{offsets, unknowns, rows, plan, triangle, pass});
  };
  if (triangle.offsets.wide || triangle.keys.wide) {
    return run(triangle.offsets, triangle.keys, triangle.row_at_position);
  }
  const auto narrow = [](IndexArray array) {
    return static_cast<const std::uint32_t*>(array.data);
  };
  run(narrow(triangle.offsets), narrow(triangle.keys), narrow(triangle.row_at_position));
}

/// A pass over the matrix serves a cache line's worth of columns, half of that, or one.
template <class Scalar, class Stored, class Exec>
void solve_on_threads(const Exec& exec, const SolveJob& job) {
  const std::span<const TriangularPlan> plans = job.plans;
  const Vectors b = job.b;
  const Vectors x = job.x;
  const Index columns = job.columns;
  constexpr int full = host_pass_bytes / static_cast<int>(sizeof(Scalar));
  const auto width_for = [](Index count) {
    return count == 1 ? 1 : count <= full / 2 ? full / 2 : full;
  };
  const auto is_direct = [&](Index count) {
    return count == 1 || (count == width_for(count) && b.column_stride == bytes_of<Scalar> &&
                          x.column_stride == bytes_of<Scalar>);
  };
  const Index widest = smaller<Index>(columns, full);
  Lease side_by_side;
  if (!is_direct(widest) || !is_direct((columns - 1) % full + 1)) {
    side_by_side = borrow(plans[0].pool, "longstride::triangular::unknowns", exec,
                          plans[0].pattern.row_count * width_for(widest) * bytes_of<Scalar>);
  }
  const KokkosHostExecutor<Exec> host(exec);
  for_each_tile({0, columns}, full, [&](Span tile) {
    const int width = width_for(tile.size());
    HostPass pass{b.from_column(tile.begin), x.from_column(tile.begin), tile.size(),
                  is_direct(tile.size()) ? nullptr : side_by_side.data()};
    for (const TriangularPlan& plan : plans) {
      pass.is_first = &plan == &plans.front();
      pass.is_last = &plan == &plans.back();
      (width == 1 ? solve_pass<Scalar, Stored, 1>
       : width == full
           ? solve_pass<Scalar, Stored, full>
           : solve_pass<Scalar, Stored, full / 2>)(host, plan, job.triangle_of(plan), pass);
      pass.b = pass.x;
    }
  });
}

}  // namespace longstride::detail::triangular
