#pragma once

#include <longstride/elementwise/temporary.hpp>
#include <longstride/spmv/format.hpp>
#include <longstride/spmv/host/passes.hpp>
#include <longstride/spmv/team/slice_product.hpp>
#include <longstride/spmv/team/tile_passes.hpp>

namespace longstride::detail::spmv {

// These throw OverlapError if writing y would change an input, and return whether that is
// undecided.

bool check_vectors(const char* function, const Csr& applied, const SpmvOperands& operands);
bool may_overwrite_values(const char* function, const Array& y, void* values, ScalarType type,
                          Span entries);
bool may_overwrite(const Array& y, const Csr& matrix, Span entries);

/// Each pass over the matrix serves up to `width` columns. All memory is taken before the first.
template <class Scalar, class Exec, class RunPass>
void for_each_pass(const Exec& exec, const SharedPool& pool, const StoredRows& stored,
                   const SpmvOperands& operands, Index width, const RunPass& run_pass) {
  constexpr Index bytes = bytes_of<Scalar>;
  const auto x = DenseColumns::of(operands.x);
  const auto y = DenseColumns::of(operands.y);
  const auto packs = [&](Index columns) {
    return stored.packs_x && !x.is_row_major() && columns >= tuning::fewest_across;
  };
  const Lease packed_x =
      borrow(pool, "longstride::spmv::x", exec, packs(width) ? x.rows * width * bytes : 0);

  for_each_tile({0, x.count}, width, [&](Span columns) {
    const Index count = columns.size();
    SpmvPass<Scalar> pass{from_parts<Scalar>(operands.alpha), from_parts<Scalar>(operands.beta),
                          x.part(columns.begin, count), y.part(columns.begin, count)};
    if (packs(count)) {
      const DenseColumns packed{packed_x.data(), x.rows, count, count * bytes, bytes};
      copy_bytes(exec, packed.as_array(bytes), pass.x.as_array(bytes));
      pass.x = packed;
    }
    run_pass(exec, pass);
  });
}

template <class Form, class Scalar, class Exec>
void run_passes(const Exec& exec, const SharedPool& pool, const StoredRows& stored,
                const SpmvOperands& operands) {
  const Index width =
      smaller<Index>(DenseColumns::of(operands.x).count, tuning::pass_width<Scalar>);
  if constexpr (!TeamForm<Form>) {
    for_each_pass<Scalar>(exec, pool, stored, operands, width,
                          HostPasses<Scalar>(exec, pool, stored, width));
  } else if (stored.warp_tiles.count > 0) {
    for_each_pass<Scalar>(exec, pool, stored, operands, width,
                          PlannedPasses<Form, Scalar>(exec, pool, stored, width));
  } else if (stored.slices.count == 0) {
    for_each_pass<Scalar>(exec, pool, stored, operands, width,
                          WalkedPasses<Form, Scalar>(exec, pool, stored, width));
  } else {
    for_each_pass<Scalar>(exec, pool, stored, operands,
                          stored.rows.type == operands.type ? width : 1,
                          [&](const Exec&, const SpmvPass<Scalar>& pass) {
                            multiply_slices<Form>(exec, stored, pass);
                          });
  }
}

/// A y that may overlap an input goes through a temporary.
template <class Form, class Exec>
void multiply_checked(const Exec& exec, const SharedPool& pool, const StoredRows& stored,
                      const SpmvOperands& operands, bool may_overlap) {
  const auto multiply = [&](const SpmvOperands& into) {
    with_scalar(operands.type,
                [&]<class Scalar>(Scalar) { run_passes<Form, Scalar>(exec, pool, stored, into); });
  };
  if (!may_overlap) return multiply(operands);
  const Temporary y("longstride::spmv::temporary", exec, operands.y);
  multiply({operands.alpha, operands.x, operands.beta, y.array, operands.type});
  copy_bytes(exec, operands.y, y.array);
}

/// Gives `rows` the values of the applied entries, in the memory that it returns.
template <class Exec>
[[nodiscard]] Lease gather_applied(const Exec& exec, const SharedPool& pool, const Groups& applied,
                                   Orientation orientation, Csr& rows) {
  if (is_empty(applied)) return {};
  Lease values = borrow(pool, values_label, exec, applied.entry_count * element_bytes(rows.type));
  gather_values(values_label, exec, applied, rows, values.data(), orientation.conjugates);
  rows.values = values.data();
  return values;
}

template <class Form, class Exec>
void multiply_planned(const Exec& exec, const SpmvFormat& format, const SpmvOperands& operands) {
  constexpr const char* function = "SpmvPlan::multiply";
  StoredRows stored = format.stored;
  bool may_overlap = check_vectors(function, stored.rows, operands);
  if (operands.y.size() == 0) return;
  Lease values;
  if (format.shares_values) {
    stored.rows.values = format.shared_values;
    may_overlap |= may_overwrite_values(function, operands.y, stored.rows.values, stored.rows.type,
                                        {0, format.given.entry_count});
    values = gather_applied(exec, format.pool, format.applied, format.orientation, stored.rows);
  }
  multiply_checked<Form>(exec, format.pool, stored, operands, may_overlap);
}

/// Reads the caller's own arrays, unless they must be transposed or merged first.
template <class Form, class Exec>
void multiply_unplanned(const Exec& exec, const Csr& given, Orientation orientation,
                        const SpmvOperands& operands) {
  require_offsets("spmv", "the matrix", given);
  const bool is_trusted = given.is_vouched_for && given.row_count > 0;
  Inspection pattern{{.entry_count = given.capacity, .is_ascending = true}, largest_index};
  if (!given.is_vouched_for) pattern = inspect("spmv", "the matrix", exec, given, true);
  const Span entries{pattern.first_entry, pattern.first_entry + pattern.entry_count};
  const Csr extents = extents_of(given, orientation);
  bool may_overlap = check_vectors("spmv", extents, operands);
  if (operands.y.size() == 0) return;
  may_overlap |= may_overwrite(operands.y, given, entries);

  Csr matrix = given;
  Groups applied;
  if (orientation.transposes && is_trusted) {
    applied = vouched_columns<Form>(exec, matrix);
  } else if (orientation.transposes || !pattern.is_ascending) {
    if (given.row_count == 0) pattern.entry_count = 0;
    const Lease offsets = rebase(exec, matrix, pattern);
    applied = applied_entries(Lifetime::call, exec, matrix, pattern, orientation);
  }
  StoredRows stored{given};
  stored.rows.capacity = pattern.entry_count;
  stored.may_split_rows = orientation.transposes || tuning::may_split(pattern.longest_row);
  if (!is_empty(applied)) {
    stored.rows = applied.as_rows(extents.column_count, given.type);
    stored.rows.values = matrix.values;
  }
  const Lease values = gather_applied(exec, library_pool(), applied, orientation, stored.rows);
  multiply_checked<Form>(exec, library_pool(), stored, operands, may_overlap);
}

}  // namespace longstride::detail::spmv
