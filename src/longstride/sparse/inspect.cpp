#include <longstride/sparse/inspect.hpp>

#include <longstride/arch/bits.hpp>
#include <longstride/base/hash.hpp>
#include <longstride/base/message.hpp>
#include <longstride/loops.hpp>

namespace longstride::detail {

/// Trusts nothing it reads. The hash is a sum, so that the order of the reduction does not matter.
struct InspectPattern {
  struct value_type {
    std::uint64_t hash;
    Index entry_count;
    Index first_bad_offset;
    Index first_bad_column;
    Index descents;  ///< Columns no greater than the one before, less those that start a row.
  };
  static constexpr int steps = 8;  // Loads in flight for each thread.

  Csr matrix;
  Index threads;
  std::uint64_t column_limit;  ///< Columns are read as unsigned, so negative ones exceed it too.
  bool notes_order;

  KOKKOS_FUNCTION void init(value_type& found) const {
    found = {0, 0, largest_index, largest_index, 0};
  }

  KOKKOS_FUNCTION void join(value_type& found, const value_type& other) const {
    found = {found.hash + other.hash, larger(found.entry_count, other.entry_count),
             smaller(found.first_bad_offset, other.first_bad_offset),
             smaller(found.first_bad_column, other.first_bad_column),
             found.descents + other.descents};
  }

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
      } else if (notes_order && offset > larger<Index>(before, 0) && offset < entries) {
        descents -= all[offset] <= all[offset - 1] ? 1 : 0;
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

template <class Exec>
Pattern inspect(const char* function, const char* name, const Exec& exec, const Csr& matrix,
                bool notes_order) {
  constexpr const char* label = "longstride::sparse::inspect";
  if (matrix.offset_count == 0 && matrix.row_count > 0) {
    throw StructureError(message(function, name, " has ", matrix.row_count,
                                 " rows but no offsets; it may have been moved from"));
  }
  if (matrix.offset_count == 0) return {0, matrix.column_count, 0, InspectPattern::scramble(1, 0)};

  const Index threads =
      ceil_div(larger(matrix.capacity, matrix.row_count + 1), InspectPattern::steps);
  const auto column_limit =
      static_cast<std::uint64_t>(smaller(matrix.column_count - 1, matrix.columns.largest()) + 1);
  InspectPattern::value_type found{};
  reduce_indices(label, exec, threads, InspectPattern{matrix, threads, column_limit, notes_order},
                 found);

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
  return {matrix.row_count, matrix.column_count, found.entry_count, found.hash,
          notes_order && found.descents == 0};
}

#define LONGSTRIDE_INSTANTIATE(Exec) \
  template Pattern inspect(const char*, const char*, const Exec&, const Csr&, bool);
LONGSTRIDE_FOR_EACH_SPACE(LONGSTRIDE_INSTANTIATE)

}  // namespace longstride::detail
