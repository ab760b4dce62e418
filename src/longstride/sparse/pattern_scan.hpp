#pragma once

#include <longstride/sparse/csr.hpp>

namespace longstride::detail {

/// A checked pattern, with what kernels are chosen by.
struct Inspection : Pattern {
  Index longest_row = 0;
};

/// What one pass over offsets and columns finds. It trusts nothing that it reads.
struct PatternScan {
  std::uint64_t hash;
  Index entry_count;
  Index first_bad_offset;
  Index first_bad_column;
  Index descents;  ///< Columns no greater than the one before, less those that start a row.
  Index longest_row;
  Index first_entry;

  /// With the range of entries that the first and the last offset give, as far as it exists.
  LONGSTRIDE_INLINE static PatternScan start(const Csr& matrix) {
    const Index given = matrix.offsets.unchecked(0);
    const Index first = smaller(larger<Index>(given, 0), matrix.capacity);
    const Index end =
        smaller(larger(matrix.offsets.unchecked(matrix.row_count), first), matrix.capacity);
    return {0, end - first, given == first ? largest_index : 0, largest_index, 0, 0, first};
  }

  /// The hash is a sum, so that the order of the parts does not matter.
  LONGSTRIDE_INLINE void join(const PatternScan& other) {
    *this = {hash + other.hash,
             entry_count,
             smaller(first_bad_offset, other.first_bad_offset),
             smaller(first_bad_column, other.first_bad_column),
             descents + other.descents,
             larger(longest_row, other.longest_row),
             first_entry};
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool is_valid() const {
    return first_bad_offset == largest_index && first_bad_column == largest_index;
  }
};

/// Columns are read as unsigned, so negative ones reach this too.
inline std::uint64_t column_limit_of(const Csr& matrix) {
  return static_cast<std::uint64_t>(smaller(matrix.column_count - 1, matrix.columns.largest()) + 1);
}

}  // namespace longstride::detail
