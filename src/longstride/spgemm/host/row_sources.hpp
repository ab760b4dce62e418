#pragma once

// Where the products of a row of C come from. A source's for_each(visit) calls visit(entry of A,
// entries of B) in the stored order.

#include <span>
#include <utility>

#include <longstride/primitives/search.hpp>
#include <longstride/spgemm/factors.hpp>
#include <longstride/spgemm/host/plan.hpp>

namespace longstride::detail::spgemm {

/// Columns of 32 bits, for which inner loops are compiled apart. IndexArray stands for any.
struct NarrowColumns {
  std::uint32_t* data;

  explicit NarrowColumns(IndexArray array) : data(static_cast<std::uint32_t*>(array.data)) {}
  Index operator[](Index i) const { return data[i]; }
  void set(Index i, Index column) const { data[i] = static_cast<std::uint32_t>(column); }
};

/// Small enough to be copied, which lets it stay in registers.
template <class Columns>
struct Patterns {
  IndexArray a_offsets;
  IndexArray b_offsets;
  Columns a_columns;
  Columns b_columns;
  bool b_ascends;

  explicit Patterns(const Operands& operands)
      : a_offsets(operands.a.offsets),
        b_offsets(operands.b.offsets),
        a_columns(operands.a.columns),
        b_columns(operands.b.columns),
        b_ascends(operands.b_pattern.is_ascending) {}

  [[nodiscard]] Span a_row(Index row) const { return span_at(a_offsets, row); }
  [[nodiscard]] Span b_row(Index a_entry) const { return span_at(b_offsets, a_columns[a_entry]); }

  [[nodiscard]] bool have_same_columns(Span a_entries, Span others) const {
    if (a_entries.size() != others.size()) return false;
    for (Index i = 0; i < a_entries.size(); ++i) {
      if (a_columns[a_entries.begin + i] != a_columns[others.begin + i]) return false;
    }
    return true;
  }

  /// Whether these entries of B have consecutive columns, and are enough for vector instructions.
  [[nodiscard]] bool is_run(Span entries) const {
    return entries.size() >= 8 && b_ascends &&
           b_columns[entries.end - 1] - b_columns[entries.begin] == entries.size() - 1;
  }

  static Span span_at(IndexArray offsets, Index i) {
    if (offsets.wide)
      return {static_cast<Index*>(offsets.data)[i], static_cast<Index*>(offsets.data)[i + 1]};
    const auto* narrow = static_cast<const std::uint32_t*>(offsets.data);
    return {narrow[i], narrow[i + 1]};
  }
};

/// Asks the cache for the rows of B that later entries of A will need. GCC drops calls that
/// only prefetch, unless they are inlined first.
class Prefetcher {
 public:
  Prefetcher(const Operands& operands, bool wants_values)
      : end_(operands.a_pattern.entry_count - 2 * distance),
        a_columns_(static_cast<const char*>(operands.a.columns.data)),
        a_values_(wants_values ? static_cast<const char*>(operands.a.values) : nullptr),
        offsets_(static_cast<const char*>(operands.b.offsets.data)),
        columns_(static_cast<const char*>(operands.b.columns.data)),
        values_(wants_values ? static_cast<const char*>(operands.b.values) : columns_),
        offset_bytes_(operands.b.offsets.width()),
        column_bytes_(operands.b.columns.width()),
        value_bytes_(wants_values ? element_bytes(operands.b.type) : column_bytes_) {}

  template <class Columns>
  LONGSTRIDE_INLINE void look_ahead(const Patterns<Columns>& in, Index a_entry) const {
    if (a_entry < end_) fetch_b(in, a_entry + distance, a_entry + 2 * distance);
  }

  /// The same for the entries of a row that a list names, which are far apart themselves.
  LONGSTRIDE_INLINE void look_ahead(const Patterns<IndexArray>& in, Index first_entry,
                                    std::span<const std::uint32_t> list) const {
    if (std::ssize(list) <= 3 * distance) return;
    const Index last = first_entry + list[3 * distance];
    __builtin_prefetch(a_columns_ + last * in.a_columns.width());
    if (a_values_ != nullptr) __builtin_prefetch(a_values_ + last * value_bytes_);
    fetch_b(in, first_entry + list[distance], first_entry + list[2 * distance]);
  }

 private:
  static constexpr Index distance = 12;

  /// The row that one entry of A needs, and the offsets that a later one does.
  template <class Columns>
  LONGSTRIDE_INLINE void fetch_b(const Patterns<Columns>& in, Index a_entry,
                                 Index later_entry) const {
    __builtin_prefetch(offsets_ + in.a_columns[later_entry] * offset_bytes_);
    const Span theirs = in.b_row(a_entry);
    __builtin_prefetch(columns_ + theirs.begin * column_bytes_);
    __builtin_prefetch(columns_ + theirs.end * column_bytes_);
    __builtin_prefetch(values_ + theirs.begin * value_bytes_);
    __builtin_prefetch(values_ + theirs.end * value_bytes_);
  }

  Index end_;
  const char* a_columns_;
  const char* a_values_;
  const char* offsets_;
  const char* columns_;
  const char* values_;
  Index offset_bytes_;
  Index column_bytes_;
  Index value_bytes_;
};

template <class Columns>
struct WholeRow {
  const Patterns<Columns>& in;
  Span a_entries;
  const Prefetcher* prefetcher;  ///< May be null.

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (Index i = a_entries.begin; i < a_entries.end; ++i) {
      if (prefetcher != nullptr) prefetcher->look_ahead(in, i);
      visit(i, in.b_row(i));
    }
  }

  /// For a second walk, which finds a short row's data in the cache.
  [[nodiscard]] WholeRow again() const {
    return {in, a_entries, a_entries.size() > 1024 ? prefetcher : nullptr};
  }
};

/// The entries of A in a block of a long row.
inline constexpr Index long_row_block = 128;

/// The products of a long row that fall into a range of columns.
struct RowPiece {
  const Patterns<IndexArray>& in;
  Span a_entries;
  Span columns;
  const Span* block_columns;
  const std::vector<std::uint32_t>* list;
  Prefetcher prefetcher;

  RowPiece(const Patterns<IndexArray>& patterns, const HostProductPlan& plan,
           const ProductTask& task, const Prefetcher& for_lists)
      : in(patterns),
        a_entries(in.a_row(task.rows.begin)),
        columns(task.columns),
        block_columns(plan.block_columns.data() + task.first_block),
        list(task.list >= 0 ? &plan.entry_lists[task.list] : nullptr),
        prefetcher(for_lists) {}

  template <class Visit>
  void for_each(const Visit& visit) const {
    if (list != nullptr) {
      for (std::span rest(*list); !rest.empty(); rest = rest.subspan(1)) {
        prefetcher.look_ahead(in, a_entries.begin, rest);
        visit_entry(a_entries.begin + rest[0], false, visit);
      }
      return;
    }
    const Span* reached = block_columns;
    for_each_tile(a_entries, long_row_block, [&](Span block) {
      const Span theirs = *reached++;
      if (theirs.end <= columns.begin || theirs.begin >= columns.end) return;
      const bool is_inside = theirs.begin >= columns.begin && theirs.end <= columns.end;
      for (Index i = block.begin; i < block.end; ++i) visit_entry(i, is_inside, visit);
    });
  }

  [[nodiscard]] const RowPiece& again() const { return *this; }

 private:
  template <class Visit>
  void visit_entry(Index a_entry, bool is_inside, const Visit& visit) const {
    Span rest = in.b_row(a_entry);
    while (rest.size() > 0) {
      const Span taken = is_inside ? std::exchange(rest, {}) : take_next(rest);
      if (taken.size() > 0) visit(a_entry, taken);
    }
  }

  /// Removes from `rest` its next neighbouring entries that belong to the piece.
  Span take_next(Span& rest) const {
    if (in.b_ascends) {
      const Span all = std::exchange(rest, {});
      const auto first_from = [&](Index column) {
        const Index last = last_at_most(in.b_columns, all.begin, all.end, column - 1);
        return last + (in.b_columns[last] < column ? 1 : 0);
      };
      return {first_from(columns.begin), first_from(columns.end)};
    }
    const auto belongs = [&] {
      return in.b_columns[rest.begin] >= columns.begin && in.b_columns[rest.begin] < columns.end;
    };
    while (rest.size() > 0 && !belongs()) ++rest.begin;
    const Index begin = rest.begin;
    while (rest.size() > 0 && belongs()) ++rest.begin;
    return {begin, rest.begin};
  }
};

struct RowExtent {
  Index products = 0;
  Span columns{largest_index, 0};  ///< From the least to beyond the greatest.
};

/// Whether a scan of its span is little beside its products.
inline bool is_crowded(const RowExtent& extent) {
  return extent.products > 4 * extent.columns.size() + 1024;
}

template <class Source>
RowExtent measure(const Source& source) {
  RowExtent extent;
  const auto& columns = source.in.b_columns;
  Index greatest = -1;
  source.for_each([&](Index, Span theirs) {
    extent.products += theirs.size();
    if (!source.in.b_ascends) {
      for (Index j = theirs.begin; j < theirs.end; ++j) {
        extent.columns.begin = smaller(extent.columns.begin, columns[j]);
        greatest = larger(greatest, columns[j]);
      }
    } else if (theirs.size() > 0) {
      extent.columns.begin = smaller(extent.columns.begin, columns[theirs.begin]);
      greatest = larger(greatest, columns[theirs.end - 1]);
    }
  });
  extent.columns.end = greatest + 1;
  return extent;
}

}  // namespace longstride::detail::spgemm
