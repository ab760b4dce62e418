#pragma once

// What the two forms of a product share: checks, duplicates, and the choice between them.

#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/spgemm/host/phases.hpp>
#include <longstride/spgemm/plan.hpp>
#include <longstride/spgemm/team/phases.hpp>

namespace longstride::detail::spgemm {

inline constexpr const char* plan_reuse = "SpgemmPlan::multiply";
inline constexpr const char* merged_values_label = "longstride::spgemm::merged_values";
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
std::pair<Inspection, Inspection> inspect_operands(const char* function, const Exec& exec,
                                                   const Csr& a, const Csr& b, bool notes_order) {
  const Inspection first = inspect(function, "A", exec, a, notes_order);
  return {first, a == b ? first : inspect(function, "B", exec, b, notes_order)};
}

template <class Exec>
void require_planned_operands(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a,
                              const Csr& b) {
  const auto [first, second] = inspect_operands(plan_reuse, exec, a, b, false);
  require_same_pattern(plan_reuse, "A", first, plan.a);
  require_same_pattern(plan_reuse, "B", second, plan.b);
}

/// Gives `plan` a merged copy of each operand that has duplicates.
template <class Exec>
void merge_operands(const Exec& exec, const Csr& a, const Csr& b, SpgemmAnalysis& plan) {
  if (plan.a.is_ascending && plan.b.is_ascending) return;
  const Lease word = borrow(plan.pool, "longstride::spgemm::findings", exec, bytes_of<Index>);
  set_bytes(exec, word.data(), bytes_of<Index>, 0);
  const int b_shift = a == b ? 0 : finding_bits;
  look_for_duplicates(exec, a, plan.a, word.data<Index>(), 0);
  if (a != b) look_for_duplicates(exec, b, plan.b, word.data<Index>(), b_shift);
  const Index findings = download_one(exec, word.data<Index>());
  plan.merged_a = merge_duplicates(exec, a, plan.a, findings);
  if (a != b || plan.merged_a.rows.entry_count > 0) {
    plan.merged_b = merge_duplicates(exec, b, plan.b, findings >> b_shift);
  }
}

template <class Exec>
Borrow lender_of(const SharedPool& pool, const Exec& exec) {
  return [&](const char* label, Index bytes) { return borrow(pool, label, exec, bytes); };
}

/// Gives a merged operand today's values, unless it has settled ones.
template <class Exec>
Lease sum_duplicates(const Exec& exec, const SharedPool& pool, const MergedRows& merged,
                     const Csr& given, Csr& operand) {
  if (merged.rows.entry_count == 0 || merged.values.bytes() > 0) return {};
  Lease values =
      borrow(pool, merged_values_label, exec, merged.rows.entry_count * element_bytes(given.type));
  merged.sum_values(exec, given, values.data());
  operand.values = values.data();
  return values;
}

/// In a plan that serves many products, a merged operand has no values.
inline Operands operands_of(const SpgemmAnalysis& plan, const Csr& a, const Csr& b) {
  return {plan.merged_a.in_place_of(a), plan.merged_b.in_place_of(b),
          plan.merged_a.in_place_of(plan.a), plan.merged_b.in_place_of(plan.b)};
}

template <class Form, class Exec>
SpgemmAnalysis symbolic_phase(const char* function, const Exec& exec, const SharedPool& workspace,
                              const Csr& a, const Csr& b, const ResultOffsets& result_offsets) {
  if (a.column_count != b.row_count) {
    throw ShapeError(message(function, "the extents do not fit: A is ", a.row_count, " x ",
                             a.column_count, " and B is ", b.row_count, " x ", b.column_count));
  }
  SpgemmAnalysis plan;
  plan.pool = result_offsets && workspace ? workspace : std::make_shared<Pool>(workspace);
  plan.queue = queue_of(exec);
  std::tie(plan.a, plan.b) = inspect_operands(function, exec, a, b, true);
  if (plan.a.entry_count == 0 || plan.b.entry_count == 0) return plan;
  merge_operands(exec, a, b, plan);

  const Operands operands = operands_of(plan, a, b);
  ProductSize& size = plan;
  if constexpr (TeamForm<Form>) {
    size = TeamCount<Form, Exec>(exec, plan.pool, operands, result_offsets, workspace != nullptr,
                                 plan.on_teams)
               .run();
  } else {
    exec.fence("longstride::spgemm::symbolic");
    size = guard_host_memory(function, [&] {
      return count_on_host(KokkosHostExecutor<Exec>(exec), lender_of(plan.pool, exec), operands,
                           plan.on_host);
    });
  }
  if (operands.a != a || operands.b != b) {
    reduce_indices("longstride::spgemm::multiplications", exec, plan.a.entry_count,
                   CountMultiplications{a.columns, b.offsets}, size.multiplication_count);
  }
  if (result_offsets) {
    plan.merged_a.settle(exec, a);
    plan.merged_b.settle(exec, b);
    return plan;
  }
  for (MergedRows* merged : {&plan.merged_a, &plan.merged_b}) {
    if (merged->rows.entry_count == 0) continue;
    plan.pool->keep(block_of(merged_values_label, plan.queue, std::move(merged->values)));
  }
  exec.fence("longstride::spgemm::symbolic");  // Another instance may be the next to use the plan.
  return plan;
}

/// Writes the values of C, and whatever else `target` lacks. The product has entries. Only teams
/// are told that C has the right columns: host threads check them as they go.
template <class Form, class Exec>
void numeric_phase(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                   const Csr& c, Target target, [[maybe_unused]] bool knows_columns = false) {
  if (queue_of(exec) != plan.queue) plan.pool->forget_source();
  Operands operands = operands_of(plan, a, b);
  const Lease a_values = sum_duplicates(exec, plan.pool, plan.merged_a, a, operands.a);
  const Lease b_values = sum_duplicates(exec, plan.pool, plan.merged_b, b, operands.b);
  if constexpr (TeamForm<Form>) {
    Csr written = c;
    if (target == Target::earlier) written.offsets = {};
    multiply_on_teams<Form>(exec, plan.pool, plan.on_teams, operands, written, knows_columns);
  } else {
    exec.fence("longstride::spgemm::numeric");
    multiply_on_host(KokkosHostExecutor<Exec>(exec), lender_of(plan.pool, exec), plan.on_host,
                     operands, c, target);
  }
}

/// The numeric phase for a new C.
template <class Form, class Exec>
void fill_product(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                  const Csr& c, Target target) {
  if (plan.entry_count > 0) return numeric_phase<Form>(exec, plan, a, b, c, target);
  set_bytes(exec, c.offsets.data, (c.row_count + 1) * c.offsets.width(), 0);
}

}  // namespace longstride::detail::spgemm
