#include <longstride/sparse/inspect.hpp>

#include <longstride/base/message.hpp>
#include <longstride/sparse/host/scan_pattern.hpp>
#include <longstride/sparse/team/scan_pattern.hpp>

namespace longstride::detail {

struct ReadIndex {
  IndexArray array;
  Index position;

  KOKKOS_FUNCTION void operator()(Index, Index& value) const { value = array.unchecked(position); }
};

static constexpr const char* label = "longstride::sparse::inspect";

template <class Exec>
PatternScan scan_pattern(const Exec& exec, const Csr& matrix, bool notes_order) {
  if constexpr (runs_on_host<Exec>) {
    exec.fence(label);
    return scan_pattern_on_host(label, KokkosHostExecutor<Exec>(exec), matrix, notes_order);
  } else {
    return scan_pattern_on_device(label, exec, matrix, notes_order);
  }
}

template <class Exec>
Inspection inspect(const char* function, const char* name, const Exec& exec, const Csr& matrix,
                   bool notes_order) {
  if (matrix.offset_count == 0 && matrix.row_count > 0) {
    throw StructureError(message(function, name, " has ", matrix.row_count,
                                 " rows but no offsets; it may have been moved from"));
  }
  if (matrix.offset_count == 0) return {{0, matrix.column_count}};

  const PatternScan found = scan_pattern(exec, matrix, notes_order);
  const auto read = [&](IndexArray array, Index position) {
    Index value = 0;
    reduce_indices(label, exec, 1, ReadIndex{array, position}, value);
    return value;
  };
  if (const Index i = found.first_bad_offset; i != largest_index) {
    const Index offset = read(matrix.offsets, i);
    const std::string cause =
        i == 0 ? "but must be 0"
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
           matrix.row_count > 0 ? found.hash : 0, notes_order && found.descents == 0},
          found.longest_row};
}

#define LONGSTRIDE_INSTANTIATE(Exec)                                \
  template PatternScan scan_pattern(const Exec&, const Csr&, bool); \
  template Inspection inspect(const char*, const char*, const Exec&, const Csr&, bool);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
