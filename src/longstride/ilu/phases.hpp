#pragma once

// The steps of IncompleteLu that both forms share.

#include <longstride/ilu/host/factor.hpp>
#include <longstride/ilu/team/factor.hpp>
#include <longstride/triangular/analysis/analysis.hpp>

namespace longstride::detail::ilu {

/// Copies the rows of a pattern, and notes where each meets the diagonal.
struct CopyRows {
  IndexArray offsets;
  IndexArray columns;
  Index size;
  IndexArray new_offsets;
  IndexArray diagonals;

  KOKKOS_FUNCTION void operator()(Index row) const {
    new_offsets.set(row, offsets[row]);
    if (row < size)
      diagonals.set(row, first_at_least(columns, {offsets[row], offsets[row + 1]}, row));
  }
};

/// Why a row is singular, in the order in which they are reported.
enum RowFault : std::uint8_t { missing_diagonal, zero_pivot, not_finite, row_fault_count };

/// Finds the least of row_fault_count * row + fault over the singular rows. A row needs only
/// earlier ones, so what follows from a bad one never hides it.
template <class Scalar>
struct FindSingularRow {
  LuRows rows;
  const Scalar* values;
  const FactorStatus* status;

  LONGSTRIDE_INLINE void operator()(Index row, Index& first) const {
    const Index pivot = rows.pivot(row);
    const bool reaches_bad_entry =
        status->first_not_finite < static_cast<std::uint64_t>(rows.offsets[row + 1]);
    if (pivot != LuRows::missing && values[pivot] != Scalar{} && !reaches_bad_entry) return;
    const RowFault fault = pivot == LuRows::missing    ? missing_diagonal
                           : values[pivot] == Scalar{} ? zero_pivot
                                                       : not_finite;
    first = smaller(first, row * row_fault_count + fault);
  }
};

/// Factors into the work buffer. It reads only the values of `matrix`.
template <class Form, class Exec>
void factor(const Exec& exec, const LuPlan& plan, const Csr& matrix) {
  with_scalar(matrix.type, [&]<class Scalar>(Scalar) {
    const SourceValues<Scalar> given(plan.sorted, matrix.values);
    if constexpr (TeamForm<Form>) {
      factor_on_teams<Form>(exec, plan, given);
    } else {
      factor_on_threads(KokkosHostExecutor<Exec>(exec), plan, given);
    }
  });
}

/// What FindSingularRow finds in the work buffer. Waits for `exec`.
template <class Exec>
Index first_fault(const Exec& exec, const LuPlan& plan) {
  Index found = largest_index;
  with_scalar(plan.factors.type, [&]<class Scalar>(Scalar) {
    reduce_indices("longstride::incomplete_lu::pivots", exec, plan.factors.row_count,
                   FindSingularRow<Scalar>{LuRows(plan), plan.work.data<Scalar>(), status_of(plan)},
                   Kokkos::Min<Index>(found));
  });
  return found;
}

inline void require_no_fault(const char* function, Index found) {
  if (found != largest_index) {
    constexpr const char* causes[] = {"its diagonal entry is missing", "its pivot is zero",
                                      "it holds Inf or NaN, from the matrix or from an overflow"};
    const Index row = found / row_fault_count;
    throw SingularError(message(function, "the factors are singular at row ", row,
                                " (counted from 0): ", causes[found % row_fault_count]),
                        row);
  }
}

template <class Exec>
void accept_factors(const Exec& exec, const LuPlan& plan) {
  copy_contiguous(exec, plan.factors.values, plan.work.data(),
                  plan.entry_count * element_bytes(plan.factors.type));
}

template <class Form, class Exec>
void load_triangles(const Exec& exec, const LuPlan& plan) {
  for (const triangular::TriangularPlan& triangle : plan.triangles)
    triangular::load_values<Form>(exec, plan.factors, triangle);
}

template <class Form, class Exec>
LuPlan analyse_and_factor(const Exec& exec, const Csr& given,
                          const AllocateFactors& allocate_factors) {
  constexpr const char* function = "IncompleteLu";
  constexpr const char* label = "longstride::incomplete_lu::pattern";
  Csr matrix = given;
  const Index size = matrix.row_count;
  LuPlan plan;
  plan.pattern = triangular::inspect_square(function, exec, matrix);
  const Lease own_offsets = rebase(exec, matrix, plan.pattern);
  plan.entry_count = plan.pattern.entry_count;
  IndexArray offsets = matrix.offsets;
  IndexArray columns = matrix.columns;
  if (size > 0 && !plan.pattern.is_ascending) {
    plan.sorted = triangular::sort_and_merge(label, exec, matrix, plan.entry_count, {});
    plan.entry_count = plan.sorted.entry_count;
    offsets = plan.sorted.offsets.array;
    columns = plan.sorted.keys.array;
  }
  plan.factors = allocate_factors(plan.entry_count);
  if (size == 0) {
    set_bytes(exec, plan.factors.offsets.data, plan.factors.offsets.width(), 0);
    return plan;
  }

  plan.diagonals = IndexBuffer(Lifetime::plan, label, exec, size, plan.entry_count);
  for_each_index(label, exec, size + 1,
                 CopyRows{offsets, columns, size, plan.factors.offsets, plan.diagonals.array});
  for_each_index(label, exec, plan.entry_count, CopyIndices{plan.factors.columns, columns});
  plan.sorted.offsets = {};
  plan.sorted.keys = {};

  auto& [lower, upper] = plan.triangles;
  const Pattern pattern{.row_count = size,
                        .column_count = size,
                        .entry_count = plan.entry_count,
                        .is_ascending = true};
  lower = triangular::plan_triangle<Form>(function, exec, plan.factors, pattern,
                                          {.diagonal = Diagonal::unit});
  if constexpr (TeamForm<Form>) plan.order = order_entries<Form>(exec, plan);
  plan.work = allocate("longstride::incomplete_lu::work", exec,
                       status_offset(plan) + bytes_of<FactorStatus>);
  factor<Form>(exec, plan, matrix);
  require_no_fault(function, first_fault(exec, plan));
  accept_factors(exec, plan);
  upper = triangular::plan_triangle<Form>(function, exec, plan.factors, pattern,
                                          {.triangle = Triangle::upper});
  load_triangles<Form>(exec, plan);
  exec.fence("longstride::IncompleteLu");
  return plan;
}

template <class Form, class Exec>
void factor_again(const Exec& exec, LuPlan& plan, const Csr& given) {
  constexpr const char* function = "IncompleteLu::update_values";
  PatternChecks checks(function, exec);
  checks.queue("the matrix", given, plan.pattern);
  if (given.row_count == 0) return checks.wait_and_judge();
  Csr matrix = given;
  const Lease offsets = rebase(exec, matrix, plan.pattern);
  factor<Form>(exec, plan, matrix);
  if (!given.is_vouched_for) {
    const Index fault = first_fault(exec, plan);
    checks.judge();
    require_no_fault(function, fault);
  }
  accept_factors(exec, plan);
  load_triangles<Form>(exec, plan);
  if (!given.is_vouched_for) exec.fence("longstride::IncompleteLu::update_values");
}

}  // namespace longstride::detail::ilu
