#pragma once

// New values for a transpose, on a device. Each entry finds its mirror image by bisection, which
// needs no memory. Both patterns are checked and have the same number of entries, and the rows of
// the result ascend strictly.

#include <longstride/base/unaligned.hpp>
#include <longstride/sparse/pattern_scan.hpp>
#include <longstride/sparse/row_pieces.hpp>
#include <longstride/transpose/place_hash.hpp>

namespace longstride::detail::transpose {

struct HashPlaces {
  IndexArray columns;
  bool is_transpose;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries, std::uint64_t& hash) const {
    std::uint64_t sum = 0;
    for (Index i = entries.begin; i < entries.end; ++i) {
      sum += is_transpose ? hash_of_place(columns[i], row) : hash_of_place(row, columns[i]);
    }
    hash += sum;
  }
};

/// The rows of `searched` ascend strictly.
template <class Scalar>
struct CopyMirrored {
  Csr walked;
  Csr searched;
  bool writes_walked;

  LONGSTRIDE_INLINE void operator()(Index row, Span entries) const {
    const void* from = writes_walked ? searched.values : walked.values;
    void* to = writes_walked ? walked.values : searched.values;
    for (Index i = entries.begin; i < entries.end; ++i) {
      const Index column = walked.columns[i];
      const Index j = last_at_most(searched.columns, searched.offsets[column],
                                   searched.offsets[column + 1], row);
      store_value(load_value<Scalar>(from, writes_walked ? j : i), to, writes_walked ? i : j);
    }
  }
};

template <class Exec>
bool has_mirrored_places(const char* label, const Exec& exec, const Csr& matrix, const Csr& result,
                         Index entry_count) {
  const auto hash_of = [&](const Csr& which, bool is_transpose) {
    return sum_row_pieces<std::uint64_t>(label, exec, which, entry_count,
                                         HashPlaces{which.columns, is_transpose});
  };
  return hash_of(matrix, false) == hash_of(result, true);
}

template <class Exec>
void copy_mirrored(const char* label, const Exec& exec, const Csr& matrix,
                   const Inspection& pattern, const Csr& result, Index longest_result_row) {
  // Writing in order is quicker, unless the search is in much longer rows.
  const bool gathers = pattern.is_ascending && pattern.longest_row / 4 <= longest_result_row;
  const Csr& walked = gathers ? result : matrix;
  with_scalar(matrix.type, [&]<class Scalar>(Scalar) {
    for_each_row_piece(label, exec, walked, pattern.entry_count,
                       CopyMirrored<Scalar>{walked, gathers ? matrix : result, gathers});
  });
}

}  // namespace longstride::detail::transpose
