#pragma once

// Choosing, making and refreshing the format of a plan.

#include <longstride/core/forms.hpp>
#include <longstride/sparse/inspect.hpp>
#include <longstride/sparse/offsets.hpp>
#include <longstride/spmv/applied_rows.hpp>
#include <longstride/spmv/host/near_columns.hpp>
#include <longstride/spmv/scatter.hpp>
#include <longstride/spmv/team/make_slices.hpp>
#include <longstride/spmv/tiles.hpp>

namespace longstride::detail::spmv {

template <class Form>
inline constexpr tuning::TileSize tile_size_of =
    TeamForm<Form> ? tuning::team_tile : tuning::host_tile;

/// A format that has no rows yet.
template <class Exec>
SpmvFormat inspected_format(const char* function, const Exec& exec, const Csr& matrix,
                            Orientation orientation) {
  SpmvFormat format;
  format.given = inspect(function, "the matrix", exec, matrix, true);
  format.orientation = orientation;
  format.type = matrix.type;
  return format;
}

/// Waits for `exec`, so that the caller may change the matrix at once.
template <class Form, class Exec>
void copy_values(const Exec& exec, const Csr& rows, SpmvFormat& format) {
  format.values = format.value_storage.data();
  if (format.slices.count > 0) {
    if constexpr (TeamForm<Form>) copy_slice_values<Form>(exec, rows, format);
  } else if (const Index bytes = format.value_storage.bytes(); bytes > 0) {
    copy_contiguous(exec, format.value_storage.data(), rows.values, bytes);
  }
  exec.fence("longstride::spmv::values");
}

template <class Form, class Exec>
void keep_tiles(const Exec& exec, const Csr& rows, Index entry_count, SpmvFormat& format) {
  constexpr const char* label = "longstride::spmv::columns";
  cut_into_tiles(exec, rows, entry_count, tile_size_of<Form>, format);
  format.value_storage =
      allocate("longstride::spmv::values", exec, entry_count * element_bytes(rows.type));
  if constexpr (!TeamForm<Form>) {
    if (try_near_columns(exec, rows, entry_count, format)) return;
  }
  IndexBuffer columns(label, exec, entry_count,
                      smaller(rows.column_count - 1, rows.columns.largest()));
  for_each_index(label, exec, entry_count, CopyIndices{columns.array, rows.columns});
  format.columns = columns.array;
  format.column_storage = std::move(columns.storage);
}

template <class Form, class Exec>
SpmvFormat format_for(const Exec& exec, const Csr& matrix, Orientation orientation) {
  SpmvFormat format = inspected_format("SpmvPlan", exec, matrix, orientation);
  if (format.row_count() == 0) return format;
  const AppliedRows applied(exec, matrix, format.given, orientation, !format.given.is_ascending);
  format.merges_duplicates = applied.had_duplicates();
  const Csr& rows = applied.rows();
  const Index entries = applied.entry_count();

  bool is_sliced = false;
  if constexpr (TeamForm<Form>) {
    // Slices are worth having if they are no larger than rows with 32-bit indices.
    const Index budget = entries * (element_bytes(rows.type) + 4) + 4 * rows.row_count;
    is_sliced = entries >= tuning::least_sliced_length * rows.row_count &&
                try_slices<Form>(exec, rows, entries, budget, format);
  }
  if (!is_sliced) keep_tiles<Form>(exec, rows, entries, format);
  const Index cached_rows = !TeamForm<Form> ? tuning::host_cached_rows
                            : is_sliced     ? tuning::slices_cached_rows
                                            : 0;
  format.packs_x = rows.column_count > cached_rows && format.near_columns == nullptr &&
                   pays_to_pack_x(exec, rows, entries);
  copy_values<Form>(exec, rows, format);
  return format;
}

template <class Form, class Exec>
void refresh_format(const Exec& exec, SpmvFormat& format, const Csr& matrix) {
  constexpr const char* function = "SpmvPlan::update_values";
  require_same_pattern(function, "the matrix", inspect(function, "the matrix", exec, matrix),
                       format.given);
  if (format.given.entry_count == 0) return;
  const AppliedRows applied(exec, matrix, format.given, format.orientation,
                            format.merges_duplicates);
  copy_values<Form>(exec, applied.rows(), format);
}

}  // namespace longstride::detail::spmv
