#pragma once

#include <longstride/core/forms.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/sparse/pattern_checks.hpp>
#include <longstride/triangular/analysis/host/analysis.hpp>
#include <longstride/triangular/analysis/team/analysis.hpp>

namespace longstride::detail::triangular {

inline TriangleRows rows_of(const TriangularPlan& plan, const Csr& matrix) {
  const bool is_sorted_copy = plan.sorted.offsets.array.data != nullptr;
  return {is_sorted_copy ? plan.sorted.offsets.array : matrix.offsets,
          is_sorted_copy ? plan.sorted.keys.array : matrix.columns, matrix.row_count,
          runs_backward(plan.options), plan.options.diagonal == Diagonal::stored};
}

/// The same for a finished plan with a stored diagonal. It needs no columns if the matrix is just
/// its triangle.
inline TriangleRows analysed_rows_of(const TriangularPlan& plan, const Csr& matrix) {
  TriangleRows rows = rows_of(plan, matrix);
  if (plan.pattern.entry_count == plan.entry_count + matrix.row_count) rows.columns = {};
  return rows;
}

struct RowSummary {
  Index terms;
  Index longest;
  /// The least of 2 row + (whether a diagonal entry is stored) over the singular rows.
  Index first_singular;
};

template <class Scalar>
struct SummarizeRows {
  using value_type = RowSummary;

  TriangleRows rows;
  SourceValues<Scalar> values;
  Index rows_per_thread;
  PatternGuard guard;

  KOKKOS_FUNCTION void init(RowSummary& found) const { found = {0, 0, largest_index}; }

  KOKKOS_FUNCTION void join(RowSummary& found, const RowSummary& other) const {
    found = {found.terms + other.terms, larger(found.longest, other.longest),
             smaller(found.first_singular, other.first_singular)};
  }

  LONGSTRIDE_INLINE void operator()(Index thread, RowSummary& found) const {
    if (!guard.passes()) return;
    KOKKOS_IF_ON_HOST((
        with_known_kind([&](const TriangleRows& known) { add_rows(known, thread, found); }, rows);))
    KOKKOS_IF_ON_DEVICE((add_rows(rows, thread, found);))
  }

  /// Local copies stay in registers.
  LONGSTRIDE_INLINE void add_rows(const TriangleRows own, Index thread, RowSummary& found) const {
    const SourceValues<Scalar> own_values = values;
    RowSummary sum = found;
    for (Span mine = tile(own.size, rows_per_thread, thread); mine.size() > 0; ++mine.begin) {
      const Index row = mine.begin;
      const Index terms = own.term_count(row);
      sum.terms += terms;
      sum.longest = larger(sum.longest, terms);
      if (!own.stored_diagonal) continue;
      const bool is_stored = own.has_diagonal(row, terms);
      if (is_stored && (own_values.stored == nullptr ||
                        own_values[own.entry(own.first_entry(row), terms)] != Scalar{}))
        continue;
      sum.first_singular = smaller(sum.first_singular, 2 * row + (is_stored ? 1 : 0));
    }
    found = sum;
  }
};

/// Waits for `exec`.
template <class Exec>
RowSummary summarize_rows(const Exec& exec, const TriangularPlan& plan, const TriangleRows& rows,
                          const Csr& matrix, const PatternGuard& guard = {}) {
  constexpr Index rows_per_thread = runs_on_host<Exec> ? 256 : 1;
  RowSummary summary{};
  with_scalar(plan.type, [&]<class Scalar>(Scalar) {
    reduce_indices(
        "longstride::triangular::check", exec, ceil_div(matrix.row_count, rows_per_thread),
        SummarizeRows<Scalar>{rows, {plan.sorted, matrix.values}, rows_per_thread, guard}, summary);
  });
  return summary;
}

/// Throws SingularError about the first missing or zero diagonal entry.
inline void require_diagonal(const char* function, const RowSummary& summary) {
  if (const Index found = summary.first_singular; found != largest_index) {
    throw SingularError(
        message(function, "the matrix is singular at row ", found / 2,
                " (counted from 0): its diagonal entry is ", found % 2 == 0 ? "missing" : "zero"),
        found / 2);
  }
}

/// All of a plan but its values, for a checked matrix with this pattern.
template <class Form, class Exec>
TriangularPlan plan_triangle(const char* function, const Exec& exec, const Csr& matrix,
                             const Pattern& pattern, const TriangularOptions& options) {
  TriangularPlan plan;
  plan.options = options;
  plan.pattern = pattern;
  plan.type = matrix.type;
  if (matrix.row_count == 0) return plan;
  if (!pattern.is_ascending || options.operation != Operation::none) {
    plan.sorted =
        sort_and_merge("longstride::triangular::entries", exec, matrix, pattern.entry_count,
                       {options.triangle == Triangle::lower, options.diagonal == Diagonal::stored,
                        options.triangle == Triangle::upper, options.operation != Operation::none});
  }
  const RowSummary summary = summarize_rows(exec, plan, rows_of(plan, matrix), matrix);
  require_diagonal(function, summary);
  plan.entry_count = summary.terms;
  if constexpr (TeamForm<Form>) {
    schedule_slices<Form>(exec, rows_of(plan, matrix), summary.longest, plan);
  } else {
    schedule_stretches(exec, rows_of(plan, matrix), plan);
  }
  plan.sorted.keys = {};
  if (plan.shared.offsets.data != nullptr) {
    for_each_index("longstride::triangular::offsets", exec, matrix.row_count + 1,
                   CopyIndices{plan.shared.offsets, matrix.offsets});
  }
  return plan;
}

template <class Form, class Exec>
void load_values(const Exec& exec, const Csr& matrix, const TriangularPlan& plan,
                 const OrderedTriangle& triangle) {
  if (matrix.row_count == 0) return;
  with_scalar(plan.type, [&]<class Scalar>(Scalar) {
    const ValueSource<Scalar> source{rows_of(plan, matrix),
                                     {plan.sorted, matrix.values},
                                     plan.options.operation == Operation::conjugate_transpose};
    if constexpr (TeamForm<Form>) {
      copy_values_by_slice<Form>(exec, source, plan, triangle);
    } else {
      copy_values_by_stretch(KokkosHostExecutor<Exec>(exec), source, plan.pipeline, triangle);
    }
  });
}

template <class Form, class Exec>
void take_values(const Exec& exec, const Csr& matrix, TriangularPlan& plan) {
  if (!shares_values(plan)) return load_values<Form>(exec, matrix, plan, plan.triangle);
  plan.shared.row_count = matrix.row_count;
  plan.shared.values = matrix.values;
}

template <class Form, class Exec>
TriangularPlan analyse(const Exec& exec, const Csr& given, const TriangularOptions& options) {
  constexpr const char* function = "TriangularSolver";
  const Pattern pattern = inspect_square(function, exec, given);
  Csr matrix = given;
  const Lease offsets = rebase(exec, matrix, pattern);
  TriangularPlan plan = plan_triangle<Form>(function, exec, matrix, pattern, options);
  take_values<Form>(exec, matrix, plan);
  exec.fence("longstride::TriangularSolver");
  return plan;
}

// IncompleteLu calls these too, and need not compile them again.
#define LONGSTRIDE_ANALYSIS_STEPS(Prefix, Exec)                                                \
  Prefix TriangularPlan plan_triangle<FormOf<Exec>>(const char*, const Exec&, const Csr&,      \
                                                    const Pattern&, const TriangularOptions&); \
  Prefix void load_values<FormOf<Exec>>(const Exec&, const Csr&, const TriangularPlan&,        \
                                        const OrderedTriangle&);
#define LONGSTRIDE_DECLARE(Exec) LONGSTRIDE_ANALYSIS_STEPS(extern template, Exec)
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_DECLARE)
#undef LONGSTRIDE_DECLARE

}  // namespace longstride::detail::triangular
