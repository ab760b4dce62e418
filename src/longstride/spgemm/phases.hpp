#pragma once

// What the two forms of a product share: checks, duplicates, and the choice between them.

#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/sparse/pattern_checks.hpp>
#include <longstride/spgemm/host/phases.hpp>
#include <longstride/spgemm/mapped.hpp>
#include <longstride/spgemm/plan.hpp>
#include <longstride/spgemm/team/phases.hpp>

namespace longstride::detail::spgemm {

inline constexpr const char* plan_reuse = "SpgemmPlan::multiply";

inline constexpr const char* product_offsets_label = "longstride::spgemm::offsets";

struct CountMultiplications {
  IndexArray a_columns;
  IndexArray b_offsets;

  KOKKOS_FUNCTION void operator()(Index i, Index& count) const {
    count += b_offsets[a_columns[i] + 1] - b_offsets[a_columns[i]];
  }
};

/// A matrix that is squared is read only once.
template <class Exec>
void queue_operand_checks(PatternChecks<Exec>& checks, const SpgemmAnalysis& plan, const Csr& a,
                          const Csr& b) {
  checks.queue("A", a, plan.a);
  if (a != b || static_cast<const Pattern&>(plan.a) != static_cast<const Pattern&>(plan.b))
    checks.queue("B", b, plan.b);
}

/// Gives `plan` a merged copy of each operand that has duplicates.
template <class Exec>
void merge_operands(Lifetime lifetime, const Exec& exec, const Csr& a, const Csr& b,
                    SpgemmAnalysis& plan) {
  if (plan.a.is_ascending && plan.b.is_ascending) return;
  const Lease word = temporary<Index>(findings_label, exec, 1);
  set_bytes(exec, word.data(), bytes_of<Index>, 0);
  const int b_shift = a == b ? 0 : finding_bits;
  look_for_duplicates(exec, a, plan.a, word.data<Index>(), 0);
  if (a != b) look_for_duplicates(exec, b, plan.b, word.data<Index>(), b_shift);
  const Index findings = download_one(exec, word.data<Index>());
  plan.merged_a = merge_duplicates(lifetime, exec, a, plan.a, findings);
  if (a != b || !plan.merged_a.is_empty())
    plan.merged_b = merge_duplicates(lifetime, exec, b, plan.b, findings >> b_shift);
}

template <class Exec>
Borrow lender_of(const SharedPool& pool, const Exec& exec) {
  return [&](const char* label, Index bytes) { return borrow(pool, label, exec, bytes); };
}

/// A merged operand has no values yet.
inline Operands operands_of(const SpgemmAnalysis& plan, const Csr& a, const Csr& b) {
  return {plan.merged_a.in_place_of(a), plan.merged_b.in_place_of(b),
          plan.merged_a.in_place_of(plan.a), plan.merged_b.in_place_of(plan.b)};
}

template <class Form, class Exec>
SpgemmAnalysis symbolic_phase(const char* function, const Exec& exec, const SharedPool& workspace,
                              Csr a, Csr b, const ResultOffsets& result_offsets) {
  if (a.column_count != b.row_count) {
    throw ShapeError(message(function, "the extents do not fit: A is ", a.row_count, " x ",
                             a.column_count, " and B is ", b.row_count, " x ", b.column_count));
  }
  SpgemmAnalysis plan;
  plan.pool = result_offsets ? workspace : std::make_shared<Pool>(workspace);
  plan.queue = queue_of(exec);
  std::tie(plan.a, plan.b) = inspect_pair(function, exec, "A", a, "B", b);
  if (plan.a.entry_count == 0 || plan.b.entry_count == 0) return plan;
  const Lease offsets[] = {rebase(exec, a, plan.a), rebase(exec, b, plan.b)};
  const bool borrows =
      result_offsets && plan.a.entry_count + plan.b.entry_count <= tuning::most_borrowed_entries;
  merge_operands(borrows ? Lifetime::call : Lifetime::plan, exec, a, b, plan);
  if (result_offsets) {
    plan.merged_a.settle(exec, plan.pool, a);
    plan.merged_b.settle(exec, plan.pool, b);
  }

  const Operands operands = operands_of(plan, a, b);
  ProductSize& size = plan;
  if constexpr (TeamForm<Form>) {
    size = TeamCount<Form, Exec>(exec, plan.pool, operands, result_offsets,
                                 workspace != library_pool(), plan.on_teams)
               .run();
  } else {
    size = guard_host_memory(function, [&] {
      return count_on_host(KokkosHostExecutor<Exec>(exec), lender_of(plan.pool, exec), operands,
                           plan.on_host);
    });
  }
  if (operands.a != a || operands.b != b) {
    reduce_indices("longstride::spgemm::multiplications", exec, plan.a.entry_count,
                   CountMultiplications{a.columns, b.offsets}, size.multiplication_count);
  }
  if (result_offsets) return plan;
  // These stay in the pool, so that no product allocates them.
  const Lease sums[] = {plan.merged_a.borrow_sums(exec, plan.pool, a.type),
                        plan.merged_b.borrow_sums(exec, plan.pool, b.type)};
  exec.fence("longstride::spgemm::symbolic");  // Another instance may be the next to use the plan.
  return plan;
}

/// Only teams are told that C has the right columns: host threads check them as they go.
template <class Form, class Exec>
void multiply_rows(const Exec& exec, const SpgemmAnalysis& plan, const Operands& operands, Csr c,
                   Target target, [[maybe_unused]] bool knows_columns) {
  if constexpr (TeamForm<Form>) {
    if (target == Target::earlier) c.offsets = {};
    multiply_on_teams<Form>(exec, plan.pool, plan.on_teams, operands, c, knows_columns);
  } else {
    await_host_kernels("longstride::spgemm::numeric", exec);
    multiply_on_host(KokkosHostExecutor<Exec>(exec), lender_of(plan.pool, exec), plan.on_host,
                     operands, c, target);
  }
}

/// Writes the values of C, and whatever else `target` lacks. The operands are rebased, and the
/// product has entries.
template <class Form, class Exec>
void numeric_phase(const Exec& exec, const SpgemmAnalysis& plan, Csr a, Csr b, const Csr& c,
                   Target target, bool knows_columns = false) {
  if (queue_of(exec) != plan.queue) plan.pool->forget_source();
  const Lease sums[] = {plan.merged_a.apply(exec, plan.pool, a),
                        plan.merged_b.apply(exec, plan.pool, b)};
  const Operands operands{a, b, plan.merged_a.in_place_of(plan.a),
                          plan.merged_b.in_place_of(plan.b)};
  if (plan.map.is_empty() || !knows_columns)
    multiply_rows<Form>(exec, plan, operands, c, target, knows_columns);
  // Even after the rows, so that all products of a plan with a map add in its order.
  if (!plan.map.is_empty()) multiply_mapped<Form>(exec, plan.map, operands, c);
}

/// The numeric phase for a new C.
template <class Form, class Exec>
void fill_product(const Exec& exec, const SpgemmAnalysis& plan, Csr a, Csr b, const Csr& c,
                  Target target) {
  const Lease offsets[] = {rebase(exec, a, plan.a), rebase(exec, b, plan.b)};
  if (plan.entry_count > 0) return numeric_phase<Form>(exec, plan, a, b, c, target);
  set_bytes(exec, c.offsets.data, (c.row_count + 1) * c.offsets.width(), 0);
}

template <class Form, class Exec>
void copy_offsets(const Exec& exec, const SpgemmAnalysis& plan, IndexArray offsets) {
  const Index count = plan.a.row_count + 1;
  if (plan.entry_count == 0) {
    set_bytes(exec, offsets.data, count * offsets.width(), 0);
  } else if constexpr (TeamForm<Form>) {
    for_each_index(product_offsets_label, exec, count,
                   CopyIndices{offsets, plan.on_teams.arrays.offsets});
  } else {
    write_planned_offsets(KokkosHostExecutor<Exec>(exec), plan.on_host, offsets);
  }
  exec.fence(product_offsets_label);
}

}  // namespace longstride::detail::spgemm
