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

  LONGSTRIDE_INLINE static PatternScan none() { return {0, 0, largest_index, largest_index, 0, 0}; }

  /// The hash is a sum, so that the order of the parts does not matter.
  LONGSTRIDE_INLINE void join(const PatternScan& other) {
    *this = {hash + other.hash,
             larger(entry_count, other.entry_count),
             smaller(first_bad_offset, other.first_bad_offset),
             smaller(first_bad_column, other.first_bad_column),
             descents + other.descents,
             larger(longest_row, other.longest_row)};
  }

  [[nodiscard]] bool is_valid() const {
    return first_bad_offset == largest_index && first_bad_column == largest_index;
  }
};

/// Columns are read as unsigned, so negative ones reach this too.
inline std::uint64_t column_limit_of(const Csr& matrix) {
  return static_cast<std::uint64_t>(smaller(matrix.column_count - 1, matrix.columns.largest()) + 1);
}

}  // namespace longstride::detail
