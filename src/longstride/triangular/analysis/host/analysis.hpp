#pragma once

#include <longstride/primitives/arena.hpp>
#include <longstride/triangular/analysis/host/stretches.hpp>
#include <longstride/triangular/analysis/storage.hpp>
#include <longstride/triangular/analysis/value_source.hpp>

namespace longstride::detail::triangular {

/// Sets the levels, the pipeline and the ordered pattern of `plan`.
template <class Exec>
void schedule_stretches(const Exec& exec, const TriangleRows& rows, TriangularPlan& plan) {
  IndexArray levels;
  allocate_plan(exec, plan, [&](Arena& arena) {
    arena.overlay([&] { levels = arena.take_indices(rows.size, rows.size - 1); });
  });
  const OrderedTriangle& triangle = plan.triangle;
  plan.pipeline = make_pipeline(KokkosHostExecutor<Exec>(exec), rows, levels,
                                {triangle.row_at_position, triangle.offsets, triangle.keys});
  for (const Stretch& stretch : plan.pipeline.stretches) {
    plan.level_count = larger(plan.level_count, stretch.levels.end);
  }
}

/// For a matrix that is read where it lies, with 32-bit indices. Step is -1 for an upper triangle.
template <int Step, class Scalar>
void copy_plain_values(const ValueSource<Scalar>& source, const OrderedTriangle& triangle,
                       Span positions) {
  const auto* stored_offsets = static_cast<const std::uint32_t*>(source.rows.offsets.data);
  const auto* rows = static_cast<const std::uint32_t*>(triangle.row_at_position.data);
  const auto* offsets = static_cast<const std::uint32_t*>(triangle.offsets.data);
  const void* stored = source.values.stored;
  auto* values = static_cast<Scalar*>(triangle.values);
  auto* diagonal = static_cast<Scalar*>(triangle.diagonal);
  Index to = offsets[positions.begin];
  for (Index p = positions.begin; p < positions.end; ++p) {
    Index from = Step > 0 ? stored_offsets[rows[p]] : Index{stored_offsets[rows[p] + Index{1}]} - 1;
    for (const Index end = offsets[p + 1]; to < end; ++to, from += Step) {
      values[to] = load_value<Scalar>(stored, from);
    }
    if (diagonal != nullptr) diagonal[p] = load_value<Scalar>(stored, from);
  }
}

/// The arguments are copies, which stay in registers.
template <class Scalar>
void copy_any_values(const ValueSource<Scalar> source, const OrderedTriangle triangle,
                     Span positions) {
  auto* values = static_cast<Scalar*>(triangle.values) + triangle.offsets[positions.begin];
  auto* diagonal = static_cast<Scalar*>(triangle.diagonal);
  for (Index p = positions.begin; p < positions.end; ++p) {
    const Index first = source.rows.first_entry(triangle.row_at_position[p]);
    const Index terms = triangle.offsets[p + 1] - triangle.offsets[p];
    for (Index term = 0; term < terms; ++term) *values++ = source(first, term);
    if (diagonal != nullptr) diagonal[p] = source(first, terms);
  }
}

template <class Scalar>
void copy_values_by_stretch(const HostExecutor& host, const ValueSource<Scalar>& source,
                            const Pipeline& pipeline, const OrderedTriangle& triangle) {
  const std::vector<Stretch>& stretches = pipeline.stretches;
  const Index count = std::ssize(stretches);
  const bool is_plain =
      source.is_plain() && !source.rows.offsets.wide && !triangle.row_at_position.wide;
  host.run_shares(
      "longstride::triangular::values", count, host.workers_for(count, 1), [&](Span mine) {
        const Span positions{stretches[mine.begin].steps.begin, stretches[mine.end - 1].steps.end};
        if (!is_plain) return copy_any_values(source, triangle, positions);
        (source.rows.is_upper ? copy_plain_values<-1, Scalar>
                              : copy_plain_values<1, Scalar>)(source, triangle, positions);
      });
}

}  // namespace longstride::detail::triangular
