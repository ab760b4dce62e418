#pragma once

#include <longstride/spgemm/host/accumulators.hpp>
#include <longstride/spgemm/host/row_sources.hpp>

namespace longstride::detail::spgemm {

/// Counts the columns of one row after another.
class RowCounter {
 public:
  struct Shape {
    Index length;
    bool repeats;  ///< Its columns are those of the row before, shifted.
  };

  RowCounter(const ThreadMemory& memory, std::uint64_t seed)
      : memory_(memory), marks_(reinterpret_cast<Stamp*>(memory.marks)), seed_(seed) {}

  [[nodiscard]] bool holds(const RowExtent& extent) const {
    return memory_.holds(extent.columns, extent.products);
  }

  /// The next row does not follow the last one.
  void forget() { last_length_ = 0; }

  /// Of a row that has products, and that it holds.
  template <class Source>
  Shape count(const Source& source, const RowExtent& extent) {
    if (extent.columns.size() <= memory_.dense_columns) {
      if (!is_crowded(extent)) return count_densely(source, extent.columns);
      return {count_by_scanning(source, extent.columns), false};
    }
    forget();
    const ColumnTable table(memory_.keys, extent.products, seed_);
    Index length = 0;
    source.for_each([&, columns = source.in.b_columns](Index, Span theirs) {
      for (Index j = theirs.begin; j < theirs.end; ++j) {
        length += table.occupy(table.find(columns[j]), columns[j]);
      }
    });
    return {length, false};
  }

  /// The same without a pass to measure the row, if all columns of B fit. Adds to `products`.
  template <class Source>
  Index count_among_all(const Source& source, Index column_count, Index& products) {
    const Stamp stamp = next_stamp(column_count);
    forget();
    Index length = 0;
    source.for_each([&, marks = marks_, columns = source.in.b_columns](Index, Span theirs) {
      products += theirs.size();
      for (Index j = theirs.begin; j < theirs.end; ++j)
        length += std::exchange(marks[columns[j]], stamp) != stamp ? 1 : 0;
    });
    return length;
  }

 private:
  using Stamp = std::int32_t;

  Stamp next_stamp(Index columns) {
    if (stamp_ == INT32_MAX) {
      stamp_ = 1;
      cleared_ = last_length_ = 0;
    }
    if (columns > cleared_) {
      std::fill(marks_ + cleared_, marks_ + columns, 0);
      cleared_ = columns;
    }
    return ++stamp_;
  }

  /// The products only store their marks.
  template <class Source>
  Index count_by_scanning(const Source& source, Span span) {
    const Stamp stamp = next_stamp(span.size());
    forget();
    bool is_full = false;
    source.for_each([&, marks = marks_, columns = source.in.b_columns](Index, Span theirs) {
      is_full |= theirs.size() == span.size();
      if (is_full) return;
      if (source.in.is_run(theirs)) {
        std::fill_n(marks + (columns[theirs.begin] - span.begin), theirs.size(), stamp);
        return;
      }
#pragma GCC unroll 4
      for (Index j = theirs.begin; j < theirs.end; ++j) marks[columns[j] - span.begin] = stamp;
    });
    if (is_full) return span.size();
    Stamp length = 0;
    for (Index i = 0; i < span.size(); ++i) length += marks_[i] == stamp ? 1 : 0;
    return length;
  }

  /// Each column is marked with the number of the last row that had it.
  template <class Source>
  Shape count_densely(const Source& source, Span span) {
    const Stamp stamp = next_stamp(span.size());
    const auto size = static_cast<Stamp>(span.size());
    Stamp length = 0;
    Stamp ages = 0;  // At most 1 if every column was in the row before.
    const auto mark = [&](Stamp& last) {
      length += last != stamp ? 1 : 0;
      ages |= stamp - last;
      last = stamp;
    };
    source.for_each([&, marks = marks_, columns = source.in.b_columns](Index, Span theirs) {
      if (length == size) return;
      if (source.in.is_run(theirs)) {
        Stamp* run = marks + (columns[theirs.begin] - span.begin);
        for (Index j = 0; j < theirs.size(); ++j) mark(run[j]);
      } else {
        for (Index j = theirs.begin; j < theirs.end; ++j) mark(marks[columns[j] - span.begin]);
      }
    });
    return {length, std::exchange(last_length_, length) == length && ages <= 1};
  }

  ThreadMemory memory_;
  Stamp* marks_;
  std::uint64_t seed_;
  Index cleared_ = 0;
  Index last_length_ = 0;
  Stamp stamp_ = 1;
};

}  // namespace longstride::detail::spgemm
