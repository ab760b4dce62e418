#pragma once

// New values for an earlier product.

#include <longstride/sparse/offsets.hpp>
#include <longstride/spgemm/phases.hpp>

namespace longstride::detail::spgemm {

/// Waits for `exec`. C has the product's extents.
template <class Form, class Exec>
bool has_product_offsets(const Exec& exec, const SpgemmAnalysis& plan, const Csr& c) {
  if (plan.entry_count == 0) {
    const PatternScan found = scan_pattern(exec, c);
    return found.is_valid() && found.entry_count == 0;
  }
  if constexpr (TeamForm<Form>) {
    return same_indices(product_offsets_label, exec, c.offsets, plan.on_teams.arrays.offsets,
                        c.row_count + 1);
  } else {
    return has_planned_offsets(KokkosHostExecutor<Exec>(exec), plan.on_host, c.offsets);
  }
}

/// Kernels may write the columns of C with its values. Where those columns are an operand's too,
/// the product goes to a temporary, and C takes only its values.
template <class Form, class Exec>
void refresh_only_values(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                         const Csr& c) {
  constexpr const char* label = "longstride::spgemm::temporary";
  const Index bytes = plan.entry_count * element_bytes(c.type);
  const IndexBuffer columns(Lifetime::call, label, exec, plan.entry_count, c.column_count - 1);
  const Lease values = temporary(label, exec, bytes);
  Csr product = c;
  product.offsets = {};
  product.columns = columns.array;
  product.values = values.data();
  numeric_phase<Form>(exec, plan, a, b, product, Target::fresh);
  if (!c.is_vouched_for &&
      !same_indices(label, exec, c.columns, product.columns, plan.entry_count)) {
    throw OverlapError(
        message(plan_reuse, "C shares its ", plan.entry_count,
                " columns with a factor, but they are not the sorted columns of the product"));
  }
  copy_contiguous(exec, c.values, values.data(), bytes);
}

[[noreturn]] inline void refuse_product(Index entries) {
  throw StructureError(message(plan_reuse, "C does not have the pattern of this product, with its ",
                               entries, " entries"));
}

/// Judges the operands and C, usually after one wait. Returns whether C has the right columns too,
/// which is known if its pattern has the hash of an earlier product's.
template <class Form, class Exec>
bool check_product(const Exec& exec, const SpgemmAnalysis& plan, PatternChecks<Exec>& checks,
                   const Csr& c) {
  if (plan.product_hash.is_known()) {
    const PatternScan found = scan_pattern(exec, c);
    checks.judge();
    if (found.is_valid() && found.first_entry == 0 && plan.product_hash.is(found.hash)) return true;
  }
  const bool has_offsets = has_product_offsets<Form>(exec, plan, c);
  checks.judge();
  if (!has_offsets) refuse_product(plan.entry_count);
  return false;
}

template <class Form, class Exec>
void refill_product(const Exec& exec, const SpgemmAnalysis& plan, Csr a, Csr b, Csr c) {
  PatternChecks checks(plan_reuse, exec);
  queue_operand_checks(checks, plan, a, b);
  if (c.row_count != a.row_count || c.column_count != b.column_count) {
    throw ShapeError(message(plan_reuse, "C is ", c.row_count, " x ", c.column_count,
                             " but the product is ", a.row_count, " x ", b.column_count));
  }
  const Index entries = plan.entry_count;
  const Lease offsets[] = {rebase(exec, a, plan.a), rebase(exec, b, plan.b)};
  require_separate_entries(plan_reuse, c, std::min(c.capacity, entries), a, plan.a.entry_count);
  require_separate_entries(plan_reuse, c, std::min(c.capacity, entries), b, plan.b.entry_count);
  require_index_range(plan_reuse, c, c.column_count, entries);
  if (c.capacity < entries || (c.offset_count == 0 && c.row_count > 0)) refuse_product(entries);

  c.is_vouched_for = a.is_vouched_for && b.is_vouched_for;
  const bool knows_columns = c.is_vouched_for || check_product<Form>(exec, plan, checks, c);
  if (entries == 0) return;
  const bool is_mapped = !plan.map.is_empty();
  if ((TeamForm<Form> || is_mapped) && knows_columns)
    return numeric_phase<Form>(exec, plan, a, b, c, Target::earlier, true);
  if (shares_columns(c, entries, a, plan.a.entry_count) ||
      shares_columns(c, entries, b, plan.b.entry_count)) {
    return refresh_only_values<Form>(exec, plan, a, b, c);
  }
  numeric_phase<Form>(exec, plan, a, b, c, Target::earlier);
  if (!plan.product_hash.is_known() && (is_mapped || profits_from_known_columns(plan.on_teams)))
    plan.product_hash.learn(scan_pattern(exec, c).hash);
}

}  // namespace longstride::detail::spgemm
