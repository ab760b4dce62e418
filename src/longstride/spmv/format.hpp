#pragma once

// Choosing, making and refreshing the format of a plan.

#include <longstride/elementwise/bytes.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/sparse/pattern_checks.hpp>
#include <longstride/spmv/applied_entries.hpp>
#include <longstride/spmv/host/keep_tiles.hpp>
#include <longstride/spmv/scatter.hpp>
#include <longstride/spmv/team/make_slices.hpp>
#include <longstride/spmv/team/make_tiles.hpp>

namespace longstride::detail::spmv {

inline constexpr const char* values_label = "longstride::spmv::values";

/// `matrix` has been checked and rebased.
template <class Form, class Exec>
void take_values(const Exec& exec, const Csr& matrix, SpmvFormat& format) {
  const Groups& applied = format.applied;
  const bool conjugates = format.orientation.conjugates;
  void* values = format.value_storage.data();
  if (format.shares_values) {
    format.shared_values = matrix.values;
  } else if (format.stored.slices.count > 0) {
    if constexpr (TeamForm<Form>) {
      copy_slice_values<Form>(values_label, exec,
                              is_empty(applied) ? matrix.offsets : applied.offsets.array,
                              matrix.values, format);
    }
  } else if (!is_empty(applied)) {
    gather_values(values_label, exec, applied, matrix, values, conjugates);
  } else if (values != nullptr) {
    copy_contiguous(exec, values, matrix.values, format.value_storage.bytes());
  }
}

/// Keeps the pattern of `rows`, which has no spare room, with the narrowest indices that fit.
template <class Form, class Exec>
void keep_rows(const Exec& exec, const Csr& rows, SpmvFormat& format) {
  constexpr const char* label = "longstride::spmv::columns";
  if (!format.shares_values)
    format.value_storage = allocate(values_label, exec, rows.capacity * element_bytes(rows.type));
  if constexpr (TeamForm<Form>) {
    keep_warp_tiles<Form>(exec, rows, format);
    if (try_near_tiles<Form>(exec, rows, format)) return;
  } else {
    keep_tiles(exec, rows, format);
    if (try_near_columns(exec, rows, format)) return;
  }
  IndexArray& kept = format.stored.rows.columns;
  kept.wide = smaller(rows.column_count - 1, rows.columns.largest()) > Index{UINT32_MAX};
  format.column_storage = allocate(label, exec, rows.capacity * kept.width());
  kept.data = format.column_storage.data();
  for_each_index(label, exec, rows.capacity, CopyIndices{kept, rows.columns});
}

/// `rows` has no spare room.
template <class Form, class Exec>
void choose_format(const Exec& exec, const Csr& rows, SpmvFormat& format) {
  const Index entries = rows.capacity;
  StoredRows& stored = format.stored;
  bool is_sliced = false;
  if constexpr (TeamForm<Form>) {
    // Slices are worth having if they are no larger than rows with 32-bit indices.
    const Index budget = entries * (element_bytes(rows.type) + 4) + 4 * rows.row_count;
    is_sliced = !format.shares_values && entries >= tuning::least_sliced_length * rows.row_count &&
                try_slices<Form>(exec, rows, entries, budget, format);
  }
  if (!is_sliced) keep_rows<Form>(exec, rows, format);
  stored.rows.capacity = entries;
  stored.rows.values = format.value_storage.data();
  const Index cached_rows = !TeamForm<Form> ? tuning::host_cached_rows
                            : is_sliced     ? tuning::slices_cached_rows
                                            : 0;
  stored.packs_x = rows.column_count > cached_rows && stored.near_columns == nullptr &&
                   pays_to_pack_x(exec, rows, entries);
}

template <class Form, class Exec>
SpmvFormat format_for(const Exec& exec, const Csr& given, Orientation orientation,
                      bool shares_values) {
  const Inspection pattern = inspect("SpmvPlan", "the matrix", exec, given, true);
  SpmvFormat format;
  format.given = pattern;
  format.orientation = orientation;
  format.shares_values = shares_values;
  format.stored.rows = extents_of(given, orientation);
  if (format.stored.rows.row_count == 0) return format;

  Csr matrix = given;
  const Lease offsets = rebase(exec, matrix, pattern);
  matrix.capacity = pattern.entry_count;
  Groups& applied = format.applied =
      applied_entries(Lifetime::plan, exec, matrix, pattern, orientation);
  format.stored.may_split_rows = orientation.transposes || tuning::may_split(pattern.longest_row);
  choose_format<Form>(
      exec,
      is_empty(applied) ? matrix : applied.as_rows(format.stored.rows.column_count, matrix.type),
      format);
  take_values<Form>(exec, matrix, format);
  exec.fence(values_label);
  applied.keys = {};
  if (format.stored.slices.count == 0) applied.offsets = {};
  return format;
}

template <class Form, class Exec>
void refresh_format(const Exec& exec, SpmvFormat& format, const Csr& given) {
  require_planned("SpmvPlan::update_values", exec, given, format.given);
  if (format.given.entry_count == 0) return;
  Csr matrix = given;
  const Lease offsets = rebase(exec, matrix, format.given);
  take_values<Form>(exec, matrix, format);
  // The caller may change the matrix at once, or multiply on another instance.
  if (!given.is_vouched_for && !format.shares_values) exec.fence(values_label);
}

}  // namespace longstride::detail::spmv
