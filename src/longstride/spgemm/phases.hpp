#pragma once

#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/sparse/row_pieces.hpp>
#include <longstride/spgemm/team/bins.hpp>
#include <longstride/spgemm/worker_tables.hpp>

namespace longstride::detail {

struct CountMultiplications {
  IndexArray a_columns;
  IndexArray b_offsets;
  Index* by_row;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries) const {
    Index count = 0;
    for (Index i = entries.begin; i < entries.end; ++i) {
      count += b_offsets[a_columns[i] + 1] - b_offsets[a_columns[i]];
    }
    Kokkos::atomic_add(by_row + row, count);
  }
};

/// It also fetches the findings, which saves them a wait of their own.
struct Totals {
  struct value_type {
    Index sum;
    Index largest;
    Index findings;
  };

  const Index* counts;
  const Index* findings;

  KOKKOS_FUNCTION void init(value_type& found) const { found = {0, 0, 0}; }
  KOKKOS_FUNCTION void join(value_type& found, const value_type& other) const {
    found = {found.sum + other.sum, larger(found.largest, other.largest),
             found.findings | other.findings};
  }
  KOKKOS_FUNCTION void operator()(Index i, value_type& found) const {
    join(found, {counts[i], counts[i], i == 0 ? *findings : 0});
  }
};

/// Of a count for each row.
template <class Exec>
Totals::value_type totals(const Exec& exec, const SpgemmAnalysis& plan, const Index* counts) {
  Totals::value_type found{};
  reduce_indices("longstride::spgemm::totals", exec, plan.a.row_count,
                 Totals{counts, plan.findings()}, found);
  return found;
}

/// A matrix that is squared is read only once.
template <class Exec>
std::pair<Pattern, Pattern> inspect_factors(const char* function, const Exec& exec, const Csr& a,
                                            const Csr& b, bool notes_order) {
  const Pattern first = inspect(function, "A", exec, a, notes_order);
  return {first, a == b ? first : inspect(function, "B", exec, b, notes_order)};
}

inline bool columns_fit_keys(const Csr& b) { return b.column_count <= Index{no_key}; }

template <class Form, class Exec>
SpgemmAnalysis symbolic_phase(const char* function, const Exec& exec, const Csr& a, const Csr& b) {
  constexpr const char* label = "longstride::spgemm::symbolic";
  if (a.column_count != b.row_count) {
    throw ShapeError(message(function, "the extents do not fit: A is ", a.row_count, " x ",
                             a.column_count, " and B is ", b.row_count, " x ", b.column_count));
  }
  SpgemmAnalysis plan;
  std::tie(plan.a, plan.b) = inspect_factors(function, exec, a, b, true);
  plan.row_words = allocate<Index>("longstride::spgemm::rows", exec, plan.row_word_count());
  const RowArrays rows = plan.rows();
  set_bytes(exec, rows.offsets, (2 * a.row_count + 2) * bytes_of<Index>, 0);
  const int b_shift = a == b ? 0 : finding_bits;
  look_for_duplicates(exec, a, plan.a, plan.findings(), 0);
  if (a != b) look_for_duplicates(exec, b, plan.b, plan.findings(), b_shift);
  for_each_row_piece("longstride::spgemm::multiplications", exec, a, plan.a.entry_count,
                     CountMultiplications{a.columns, b.offsets, rows.multiplications});
  const auto multiplications = totals(exec, plan, rows.multiplications);
  plan.multiplication_count = multiplications.sum;
  if (multiplications.sum == 0) return plan;
  // Duplicates do not change the pattern of C, so only the numeric phase needs these.
  plan.merged_a = merge_duplicates(exec, a, plan.a, multiplications.findings);
  if (a != b || plan.merged_a.rows.entry_count > 0) {
    plan.merged_b = merge_duplicates(exec, b, plan.b, multiplications.findings >> b_shift);
  }

  if constexpr (TeamForm<Form>) {
    if (columns_fit_keys(b)) {
      bin_rows<Form>(exec, plan, false);
      run_bins<Form, NoValue>(label, exec, plan, a, b, {});
      plan.entry_count = counts_to_offsets(label, exec, rows.offsets, a.row_count + 1);
      bin_rows<Form>(exec, plan, true);
      return plan;
    }
  }
  allocate_tables(exec, plan, std::min(multiplications.largest, plan.b.entry_count),
                  CountRow::bytes_per_slot);
  run_workers(label, exec, plan, CountRow{a, b, rows, plan.b.entry_count});
  const Index longest_row = totals(exec, plan, rows.offsets).largest;
  plan.entry_count = counts_to_offsets(label, exec, rows.offsets, a.row_count + 1);
  with_scalar(a.type, [&]<class Scalar>(Scalar) {
    allocate_tables(exec, plan, longest_row, MultiplyRow<Scalar>::bytes_per_slot);
  });
  return plan;
}

/// Writes the columns and values of C.
template <class Form, class Exec>
void numeric_phase(const Exec& exec, const SpgemmAnalysis& plan, const Csr& stored_a,
                   const Csr& stored_b, const Csr& c) {
  constexpr const char* label = "longstride::spgemm::numeric";
  if (plan.entry_count == 0) return;
  const Csr a = plan.merged_a.apply(exec, stored_a);
  const Csr b = plan.merged_b.apply(exec, stored_b);
  with_scalar(c.type, [&]<class Scalar>(Scalar) {
    if constexpr (TeamForm<Form>) {
      if (columns_fit_keys(b)) return run_bins<Form, Scalar>(label, exec, plan, a, b, c);
    }
    run_workers(label, exec, plan, MultiplyRow<Scalar>{a, b, c, plan.rows()});
  });
}

/// The same for a new C, whose offsets are not set yet.
template <class Form, class Exec>
void fill_product(const Exec& exec, const SpgemmAnalysis& plan, const Csr& a, const Csr& b,
                  const Csr& c) {
  for_each_index("longstride::spgemm::offsets", exec, c.row_count + 1,
                 CopyIndices{c.offsets, IndexArray::of(plan.rows().offsets)});
  numeric_phase<Form>(exec, plan, a, b, c);
}

}  // namespace longstride::detail
