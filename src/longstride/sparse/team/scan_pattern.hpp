#pragma once

#include <longstride/arch/bits.hpp>
#include <longstride/base/hash.hpp>
#include <longstride/loops.hpp>
#include <longstride/sparse/pattern_scan.hpp>

namespace longstride::detail {

/// A thread takes `steps` columns and offsets, `width` apart. Their places do not depend on the
/// matrix's capacity, so neither does the hash.
struct ScanPattern {
  using value_type = PatternScan;
  static constexpr int steps = 8;
  static constexpr int width = 256;
  static constexpr int reach = steps * width;

  Csr matrix;
  std::uint64_t column_limit;
  std::uint64_t offset_limit;
  bool notes_order;

  KOKKOS_FUNCTION void init(value_type& found) const { found = PatternScan::none(); }
  KOKKOS_FUNCTION void join(value_type& found, const value_type& other) const { found.join(other); }

  LONGSTRIDE_INLINE void operator()(Index thread, value_type& all) const {
    const Index lane = thread & (width - 1);
    const Index first = (thread - lane) * steps + lane;
    PatternScan found = PatternScan::none();
    found.entry_count =
        larger<Index>(smaller(matrix.offsets.unchecked(matrix.row_count), matrix.capacity), 0);
    if (first < found.entry_count && matrix.columns.wide) {
      scan_columns<std::uint64_t>(first, found);
    } else if (first < found.entry_count) {
      scan_columns<std::uint32_t>(first, found);
    }
    if (first < matrix.row_count && matrix.offsets.wide) {
      scan_offsets<std::uint64_t>(first, found);
    } else if (first < matrix.row_count) {
      scan_offsets<std::uint32_t>(first, found);
    }
    if (first == 0 && matrix.offsets[0] != 0) found.first_bad_offset = 0;
    all.join(found);
  }

  /// A thread's indices are summed with these and mixed once. They are odd, so no change of one
  /// index goes unseen.
  LONGSTRIDE_INLINE static constexpr std::uint64_t multiplier(int step) {
    return mix_bits(static_cast<std::uint64_t>(step + 1) * golden_ratio_bits) | 1;
  }

  template <class T>
  LONGSTRIDE_INLINE void scan_columns(Index first, PatternScan& found) const {
    const T* mine = static_cast<const T*>(matrix.columns.data) + first;
    const auto left = static_cast<int>(smaller<Index>(found.entry_count - first, reach));
    std::uint64_t sum = static_cast<std::uint64_t>(2 * first) * golden_ratio_bits;
    T largest = 0;
    int descents = 0;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const int i = step * width;
      const T column = i < left ? mine[i] : 0;
      const bool compares = notes_order && i < left && (step > 0 || first > 0);
      const T before = compares ? mine[i - 1] : 0;
      sum += column * multiplier(step);
      largest = larger(largest, column);
      descents += compares && column <= before ? 1 : 0;
    }
    found.hash += mix_bits(sum);
    found.descents += descents;
    if (largest < column_limit) return;
    int i = 0;
    while (mine[i] < column_limit) i += width;
    found.first_bad_column = first + i;
  }

  /// Of the ends of rows.
  template <class T>
  LONGSTRIDE_INLINE void scan_offsets(Index first, PatternScan& found) const {
    const T* mine = static_cast<const T*>(matrix.offsets.data) + first;
    const auto left = static_cast<int>(smaller<Index>(matrix.row_count - first, reach));
    const auto limit = static_cast<T>(offset_limit);
    const auto compared = static_cast<T>(
        notes_order ? smaller(static_cast<std::uint64_t>(found.entry_count), offset_limit) : 0);
    std::uint64_t sum = static_cast<std::uint64_t>(2 * first + 1) * golden_ratio_bits;
    T longest = 0;
    int descents = 0;
    int first_bad = reach;
    LONGSTRIDE_UNROLL
    for (int step = 0; step < steps; ++step) {
      const int i = step * width;
      const T begin = i < left ? mine[i] : 0;
      const T end = i < left ? mine[i + 1] : 0;
      const bool compares = begin < end && end < compared;
      const Index last = compares ? matrix.columns[static_cast<Index>(end) - 1] : -1;
      const Index next = compares ? matrix.columns[static_cast<Index>(end)] : 0;
      sum += end * multiplier(step);
      longest = larger<T>(longest, end - begin);
      descents += next <= last ? 1 : 0;
      first_bad = smaller(first_bad, end < begin || end > limit ? i : int{reach});
    }
    found.hash += mix_bits(sum);
    found.descents -= descents;
    found.longest_row = static_cast<Index>(longest);
    if (first_bad < reach) found.first_bad_offset = first + first_bad + 1;
  }
};

template <class Exec>
PatternScan scan_pattern_on_device(const char* label, const Exec& exec, const Csr& matrix,
                                   bool notes_order) {
  const Index places = larger(matrix.capacity, matrix.row_count + 1);
  const auto offset_limit =
      static_cast<std::uint64_t>(smaller(matrix.capacity, matrix.offsets.largest()));
  PatternScan found{};
  reduce_indices(label, exec, ceil_div(places, ScanPattern::reach) * ScanPattern::width,
                 ScanPattern{matrix, column_limit_of(matrix), offset_limit, notes_order}, found);
  return found;
}

}  // namespace longstride::detail
