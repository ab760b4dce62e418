#include <longstride/sparse/inspect.hpp>

#include <longstride/base/message.hpp>
#include <longstride/core/forms.hpp>
#include <longstride/loops.hpp>
#include <longstride/sparse/host/scan_pattern.hpp>
#include <longstride/sparse/team/scan_pattern.hpp>

namespace longstride::detail {

struct ReadIndex {
  IndexArray array;
  Index position;

  KOKKOS_FUNCTION void operator()(Index, Index& value) const { value = array.unchecked(position); }
};

struct SubtractFirstEntry {
  IndexArray from;
  IndexArray to;
  Index first_entry;

  KOKKOS_FUNCTION void operator()(Index row) const { to.set(row, from[row] - first_entry); }
};

template <class Exec>
QueuedScan queue_scan(const Exec& exec, const Csr& matrix, bool notes_order) {
  QueuedScan scan;
  if (matrix.offset_count == 0) {
    *scan.result.data() = {0, 0, largest_index, largest_index, 0, 0, 0};
  } else if constexpr (runs_on_host<Exec>) {
    await_host_kernels(inspect_label, exec);
    *scan.result.data() =
        scan_pattern_on_host(inspect_label, KokkosHostExecutor<Exec>(exec), matrix, notes_order);
  } else {
    scan.result = HostResult<PatternScan>(exec);
    scan.on_device = scan_pattern_on_teams<FormOf<Exec>>(inspect_label, exec, matrix, notes_order,
                                                         scan.result.data());
  }
  return scan;
}

void require_offsets(const char* function, const char* name, const Csr& matrix) {
  if (matrix.offset_count == 0 && matrix.row_count > 0) {
    throw StructureError(message(function, name, " has ", matrix.row_count,
                                 " rows but no offsets; it may have been moved from"));
  }
}

template <class Exec>
Inspection require_valid(const char* function, const char* name, const Exec& exec,
                         const Csr& matrix, const PatternScan& found, bool notes_order) {
  require_offsets(function, name, matrix);
  const auto read = [&](IndexArray array, Index position) {
    Index value = 0;
    reduce_indices(inspect_label, exec, 1, ReadIndex{array, position}, value);
    return value;
  };
  if (const Index i = found.first_bad_offset; i != largest_index) {
    const Index offset = read(matrix.offsets, i);
    const std::string cause =
        i == 0 && offset < 0 ? "which is negative"
        : offset > matrix.capacity
            ? concatenate("but there are only ", matrix.capacity, " columns and values")
            : concatenate("less than the ", read(matrix.offsets, i - 1), " before it");
    throw StructureError(
        message(function, "offset ", i, " of ", name, " is ", offset, ", ", cause));
  }
  if (const Index i = found.first_bad_column; i != largest_index) {
    throw StructureError(message(function, "entry ", i, " of ", name, " has column ",
                                 read(matrix.columns, i), ", outside its ", matrix.column_count,
                                 " columns"));
  }
  return {{matrix.row_count, matrix.column_count, found.entry_count,
           matrix.row_count > 0 ? found.hash : 0, notes_order && found.descents == 0,
           found.first_entry},
          found.longest_row};
}

template <class Exec>
Lease rebase(const Exec& exec, Csr& matrix, const Pattern& pattern) {
  constexpr const char* label = "longstride::sparse::offsets";
  const Index first = pattern.first_entry;
  if (first == 0 || matrix.row_count == 0) return {};
  const IndexArray given = matrix.offsets;
  Lease offsets = temporary(label, exec, (matrix.row_count + 1) * given.width());
  matrix.offsets.data = offsets.data();
  for_each_index(label, exec, matrix.row_count + 1,
                 SubtractFirstEntry{given, matrix.offsets, first});
  matrix.capacity -= first;
  matrix.columns.data =
      static_cast<std::byte*>(matrix.columns.data) + first * matrix.columns.width();
  if (matrix.values != nullptr)
    matrix.values = static_cast<std::byte*>(matrix.values) + first * element_bytes(matrix.type);
  return offsets;
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                                   \
  template QueuedScan queue_scan(const Exec&, const Csr&, bool);                       \
  template Inspection require_valid(const char*, const char*, const Exec&, const Csr&, \
                                    const PatternScan&, bool);                         \
  template Lease rebase(const Exec&, Csr&, const Pattern&);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
