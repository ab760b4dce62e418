#pragma once

#include <longstride/core/index_array.hpp>
#include <longstride/primitives/merge_path.hpp>

namespace longstride::detail::spmv {

/// A place between two shares of work.
struct Mark {
  Index row;
  Index entry;
  bool splits_row;
};

/// The items of a matrix: each row's entries, and then its end. Equal shares of this sequence
/// balance rows and entries at once (merge path: Merrill and Garland, 2016).
class RowSequence {
 public:
  LONGSTRIDE_INLINE RowSequence(IndexArray offsets, Index row_count)
      : offsets_(offsets), row_count_(row_count), first_entry_(offsets[0]) {}

  [[nodiscard]] LONGSTRIDE_INLINE Index first_item(Index row) const {
    return offsets_[row] - first_entry_ + row;
  }
  [[nodiscard]] LONGSTRIDE_INLINE Index size() const { return first_item(row_count_); }

  [[nodiscard]] LONGSTRIDE_INLINE Index row_of(Index item) const {
    return row_of_item([&](Index row) { return offsets_[row] - first_entry_; }, row_count_, item);
  }

  /// Before `item`, which lies in `row`. A row of up to `longest_whole` entries goes whole to the
  /// later share.
  [[nodiscard]] LONGSTRIDE_INLINE Mark mark_at(Index item, Index row, Index longest_whole) const {
    const Index begin = offsets_[row];
    const bool is_long = row < row_count_ && offsets_[row + 1] - begin > longest_whole;
    const Index entry = is_long ? item - row + first_entry_ : begin;
    return {row, entry, entry > begin};
  }

 private:
  IndexArray offsets_;
  Index row_count_;
  Index first_entry_;
};

}  // namespace longstride::detail::spmv
