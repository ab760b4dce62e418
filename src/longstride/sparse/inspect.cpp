#include <longstride/sparse/inspect.hpp>

#include <longstride/arch/bits.hpp>
#include <longstride/base/hash.hpp>
#include <longstride/base/message.hpp>
#include <longstride/loops.hpp>
#include <longstride/sparse/host/scan_pattern.hpp>

namespace longstride::detail {

/// The scan of a device.
struct InspectPattern {
  using value_type = PatternScan;
  static constexpr int steps = 8;  // Loads in flight for each thread.

  Csr matrix;
  Index threads;
  std::uint64_t column_limit;
  bool notes_order;

  KOKKOS_FUNCTION void init(value_type& found) const { found = PatternScan::none(); }
  KOKKOS_FUNCTION void join(value_type& found, const value_type& other) const { found.join(other); }

  LONGSTRIDE_INLINE void operator()(Index thread, value_type& found) const {
    if (matrix.columns.wide) {
      scan(static_cast<const std::uint64_t*>(matrix.columns.data), thread, found);
    } else {
      scan(static_cast<const std::uint32_t*>(matrix.columns.data), thread, found);
    }
  }

  template <class Column>
  LONGSTRIDE_INLINE void scan(const Column* all, Index thread, value_type& found) const {
    const Index entries = smaller(matrix.offsets.unchecked(matrix.row_count), matrix.capacity);
    std::uint64_t hash = 0;  // Local sums stay in registers.
    Index descents = 0;
    Column columns[steps];
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const Index i = thread + step * threads;
      columns[step] = i < entries ? all[i] : 0;
    }
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const Index i = thread + step * threads;
      if (i >= entries) break;
      hash += scramble(2 * i, static_cast<Index>(columns[step]));
      if (columns[step] >= column_limit)
        found.first_bad_column = smaller(found.first_bad_column, i);
      if (notes_order && i > 0) descents += columns[step] <= all[i - 1] ? 1 : 0;
    }
    for (Index i = thread; i <= matrix.row_count; i += threads) {
      const Index offset = matrix.offsets.unchecked(i);
      const Index before = i == 0 ? 0 : matrix.offsets.unchecked(i - 1);
      hash += scramble(2 * i + 1, offset);
      if (offset < before || offset > (i == 0 ? 0 : matrix.capacity)) {
        found.first_bad_offset = smaller(found.first_bad_offset, i);
      } else if (before >= 0 && offset > before) {
        found.longest_row = larger(found.longest_row, offset - before);
        if (notes_order && offset < entries) descents -= all[offset] <= all[offset - 1] ? 1 : 0;
      }
    }
    found.entry_count = entries;
    found.hash += hash;
    found.descents += descents;
  }

  LONGSTRIDE_INLINE static std::uint64_t scramble(Index place, Index value) {
    return mix_bits(static_cast<std::uint64_t>(place) * golden_ratio_bits +
                    static_cast<std::uint64_t>(value));
  }
};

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
    const Index threads =
        ceil_div(larger(matrix.capacity, matrix.row_count + 1), InspectPattern::steps);
    PatternScan found{};
    reduce_indices(label, exec, threads,
                   InspectPattern{matrix, threads, column_limit_of(matrix), notes_order}, found);
    return found;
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
