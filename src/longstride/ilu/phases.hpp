#pragma once

// The steps of IncompleteLu that both forms share.

#include <cmath>

#include <longstride/ilu/fill.hpp>
#include <longstride/ilu/host/factor.hpp>
#include <longstride/ilu/start.hpp>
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

struct FindMissingDiagonal {
  LuRows rows;

  LONGSTRIDE_INLINE void operator()(Index row, Index& first) const {
    if (rows.pivot(row) == LuRows::missing)
      first = smaller(first, row * row_fault_count + missing_diagonal);
  }
};

/// Factors into the work buffer. It reads only the values of `matrix`.
template <class Form, class Exec>
void factor(const Exec& exec, const LuPlan& plan, const Csr& matrix) {
  with_scalar(matrix.type, [&]<class Scalar>(Scalar) {
    const SourceValues<Scalar> given = starting_values<Scalar>(exec, plan, matrix);
    if constexpr (!TeamForm<Form>) {
      factor_on_threads(KokkosHostExecutor<Exec>(exec), plan, given);
    } else if (plan.options.least_pivot > 0) {
      factor_on_teams<Form, true>(exec, plan, given);
    } else {
      factor_on_teams<Form, false>(exec, plan, given);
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
  if (auto* counts = plan.start.replaced.data<Index>())
    copy_contiguous(exec, counts + 1, counts, bytes_of<Index>);
}

template <class Form, class Exec>
void load_pair(const Exec& exec, const LuPlan& plan, const TrianglePair& pair) {
  for (const triangular::TriangularPlan& factor : pair)
    triangular::load_values<Form>(exec, plan.factors, factor, factor.triangle);
}

template <class Form, class Exec>
void load_triangles(const Exec& exec, const LuPlan& plan) {
  if (has_plain_solvers(plan)) load_pair<Form>(exec, plan, plan.triangles);
  for (const auto& pair : plan.later->pairs) {
    if (pair) load_pair<Form>(exec, plan, *pair);
  }
}

template <class Form, class Exec>
triangular::TriangularPlan plan_factor(const Exec& exec, const LuPlan& plan, Triangle triangle,
                                       Operation operation = Operation::none,
                                       Values values = Values::copied) {
  const Index size = plan.factors.row_count;
  return triangular::plan_triangle<Form>(
      "IncompleteLu", exec, plan.factors,
      {.row_count = size,
       .column_count = size,
       .entry_count = plan.entry_count,
       .is_ascending = true},
      {triangle, triangle == Triangle::lower ? Diagonal::unit : Diagonal::stored, operation,
       values});
}

template <class Form, class Exec>
const TrianglePair& find_or_plan_triangles(const Exec& exec, const LuPlan& plan,
                                           Operation operation) {
  require_values("IncompleteLu::solve", plan);
  const bool is_plain = operation == Operation::none;
  if (is_plain && has_plain_solvers(plan)) return plan.triangles;
  if (!is_plain && !is_complex_type(plan.factors.type)) operation = Operation::transpose;
  const std::scoped_lock lock(plan.later->mutex);
  std::unique_ptr<TrianglePair>& pair = plan.later->pairs[static_cast<int>(operation)];
  if (!pair) {
    TrianglePair made{
        plan_factor<Form>(exec, plan, is_plain ? Triangle::lower : Triangle::upper, operation),
        plan_factor<Form>(exec, plan, is_plain ? Triangle::upper : Triangle::lower, operation)};
    load_pair<Form>(exec, plan, made);
    exec.fence("longstride::IncompleteLu::solve");  // Another instance may be the next to use them.
    pair = std::make_unique<TrianglePair>(std::move(made));
  }
  return *pair;
}

inline void require_valid_options(const IluOptions& options) {
  const auto refuse = [](const char* name, auto value, const char* range) {
    throw Error(message("IncompleteLu", name, " is ", value, ", but must be ", range));
  };
  if (options.fill_level < 0) refuse("fill_level", options.fill_level, "at least 0");
  if (!std::isfinite(options.shift)) refuse("shift", options.shift, "finite");
  if (!(options.least_pivot >= 0 && options.least_pivot <= 1))
    refuse("least_pivot", options.least_pivot, "from 0 to 1");
}

/// Gives `plan` the pattern of its factors, and the way there from a checked matrix with rows.
template <class Exec>
void plan_pattern(const Exec& exec, const Csr& matrix, const FactorStorage& storage, LuPlan& plan) {
  constexpr const char* label = "longstride::incomplete_lu::pattern";
  const Index size = matrix.row_count;
  Csr given = matrix;
  given.offset_count = size + 1;
  given.capacity = plan.pattern.entry_count;
  if (!plan.pattern.is_ascending) {
    plan.sorted = triangular::sort_and_merge(label, exec, matrix, given.capacity, {});
    given = plan.sorted.as_rows(size, matrix.type);
  }
  plan.given_count = given.capacity;
  const bool may_grow = plan.options.fill_level > 0 || plan.options.least_pivot > 0;
  const LevelledPattern filled =
      may_grow ? fill_in(exec, given, plan.options, storage.types) : LevelledPattern();
  const Csr& whole = may_grow ? filled.matrix : given;

  plan.entry_count = whole.capacity;
  plan.factors = storage.allocate(plan.entry_count);
  plan.diagonals = IndexBuffer(Lifetime::plan, label, exec, size, plan.entry_count);
  for_each_index(
      label, exec, size + 1,
      CopyRows{whole.offsets, whole.columns, size, plan.factors.offsets, plan.diagonals.array});
  for_each_index(label, exec, plan.entry_count, CopyIndices{plan.factors.columns, whole.columns});
  plan.start = plan_start(exec, plan, given);
  plan.sorted.offsets = {};
  plan.sorted.keys = {};
}

template <class Form, class Exec>
LuPlan analyse_and_factor(const Exec& exec, const Csr& given, const IluOptions& options,
                          const FactorStorage& storage) {
  constexpr const char* function = "IncompleteLu";
  require_valid_options(options);
  Csr matrix = given;
  LuPlan plan;
  plan.options = options;
  plan.pattern = triangular::inspect_square(function, exec, matrix);
  if (matrix.row_count == 0) {
    plan.factors = storage.allocate(0);
    set_bytes(exec, plan.factors.offsets.data, plan.factors.offsets.width(), 0);
    return plan;
  }
  const Lease own_offsets = rebase(exec, matrix, plan.pattern);
  plan_pattern(exec, matrix, storage, plan);

  auto& [lower, upper] = plan.triangles;
  plan.awaits_values = matrix.values == nullptr && plan.pattern.entry_count > 0;
  lower = plan_factor<Form>(exec, plan, Triangle::lower, Operation::none,
                            plan.awaits_values ? Values::shared : Values::copied);
  if constexpr (TeamForm<Form>) plan.order = order_entries<Form>(exec, plan);
  plan.work = allocate("longstride::incomplete_lu::work", exec,
                       status_offset(plan) + bytes_of<FactorStatus>);
  if (plan.awaits_values) {
    set_bytes(exec, plan.factors.values, plan.entry_count * element_bytes(matrix.type), 0);
    Index fault = largest_index;
    reduce_indices("longstride::incomplete_lu::pivots", exec, matrix.row_count,
                   FindMissingDiagonal{LuRows(plan)}, Kokkos::Min<Index>(fault));
    require_no_fault(function, fault);
    return plan;
  }
  factor<Form>(exec, plan, matrix);
  require_no_fault(function, first_fault(exec, plan));
  accept_factors(exec, plan);
  upper = plan_factor<Form>(exec, plan, Triangle::upper);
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
  plan.awaits_values = false;
  load_triangles<Form>(exec, plan);
  if (!given.is_vouched_for) exec.fence("longstride::IncompleteLu::update_values");
}

}  // namespace longstride::detail::ilu
