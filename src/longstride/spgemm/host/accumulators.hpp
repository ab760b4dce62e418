#pragma once

// A thread's memory. A row whose columns span few enough is summed in a dense array that starts at
// its first column, so rows of a banded matrix all use the same few cache lines. Others are hashed.

#include <algorithm>
#include <atomic>
#include <utility>

#include <longstride/arch/bits.hpp>
#include <longstride/spgemm/host/phases.hpp>
#include <longstride/spgemm/probing.hpp>

namespace longstride::detail::spgemm {

/// A row that fills more than this part of its span is put in order by scanning the span.
inline constexpr Index scanned_span_per_entry = 8;

/// Sized for one row, so that short rows stay in the cache.
class ColumnTable {
 public:
  static int slots_shift_for(Index most_entries) {
    // Small tables can afford to be emptier, which saves collisions.
    return arch::ceil_log2(2 * (most_entries + smaller<Index>(most_entries, 2048)));
  }

  ColumnTable(Index* keys, Index most_entries, std::uint64_t seed)
      : keys_(keys), probing_{slots_shift_for(most_entries), seed} {
    std::fill_n(keys, slots(), empty);
  }

  [[nodiscard]] Index slots() const { return Index{1} << probing_.slots_shift; }

  /// The slot that holds `column`, or the empty one where it belongs.
  [[nodiscard]] Index find(Index column) const {
    const auto key = static_cast<std::uint64_t>(column);
    std::uint64_t slot = probing_.first(key);
    // One test for both endings keeps the branch predictable.
    while (smaller(static_cast<std::uint64_t>(keys_[slot] ^ column),
                   static_cast<std::uint64_t>(keys_[slot] ^ empty)) != 0) {
      slot = probing_.after(slot, key);
    }
    return static_cast<Index>(slot);
  }

  /// Returns 1 if the slot was empty.
  Index occupy(Index slot, Index column) const {
    return std::exchange(keys_[slot], column) == empty ? 1 : 0;
  }

 private:
  static constexpr Index empty = -1;

  Index* keys_;
  Probing<std::uint64_t> probing_;
};

/// The arrays in one thread's part of the Accumulators.
struct ThreadMemory {
  Index dense_columns;
  Index hashed_entries;
  std::byte* sums = nullptr;   ///< For each dense column or slot.
  std::byte* marks = nullptr;  ///< Up to four bytes for each dense column.
  std::uint64_t* bitmap = nullptr;
  Index* keys = nullptr;
  Index* list = nullptr;  ///< Of a row's columns, with room for one more.
  Index* spare = nullptr;
  Index bytes = 0;

  /// Without memory, it only finds `bytes`.
  ThreadMemory(const Accumulators& all, const Lease& memory, ScalarType type, Index worker)
      : dense_columns(all.dense_columns), hashed_entries(all.hashed_entries) {
    const auto cut = [&]<class T>(T*& array, Index count) {
      if (all.bytes_each > 0)
        array = reinterpret_cast<T*>(memory.data() + worker * all.bytes_each + bytes);
      bytes += round_up(count * bytes_of<T>, 128);
    };
    const Index slots =
        hashed_entries > 0 ? Index{1} << ColumnTable::slots_shift_for(hashed_entries) : 0;
    cut(sums, larger(dense_columns, slots) * element_bytes(type));
    cut(marks, 4 * dense_columns);
    cut(bitmap, ceil_div(dense_columns, 64));
    cut(keys, slots);
    cut(list, larger(dense_columns / scanned_span_per_entry, hashed_entries) + 1);
    cut(spare, hashed_entries);
  }

  [[nodiscard]] bool holds(Span columns, Index products) const {
    return columns.size() <= dense_columns || products <= hashed_entries;
  }
};

/// Accumulators of the wanted sizes, or as near as `budget` allows.
inline Accumulators size_accumulators(const char* label, ScalarType type, Index workers,
                                      Index budget, Index dense_columns, Index hashed_entries) {
  Accumulators all{dense_columns, hashed_entries, 0, label};
  const auto bytes_each = [&] { return ThreadMemory(all, {}, type, 0).bytes; };
  while (bytes_each() > larger<Index>(budget / workers, Index{1} << 16)) {
    Index& greater =
        all.dense_columns > 4 * all.hashed_entries ? all.dense_columns : all.hashed_entries;
    greater -= ceil_div(greater, 4);
  }
  all.bytes_each = bytes_each();
  return all;
}

inline Lease borrow_accumulators(const Borrow& borrow, const Accumulators& all, Index workers) {
  return borrow(all.label, workers * all.bytes_each);
}

/// Hands out tasks one at a time, since they differ so much in work.
class TaskQueue {
 public:
  explicit TaskQueue(Index count) : count_(count) {}

  template <class Body>
  void drain(const Body& body) {
    for (Index i = 0; (i = next_.fetch_add(1, std::memory_order_relaxed)) < count_;) body(i);
  }

 private:
  Index count_;
  std::atomic<Index> next_{0};
};

}  // namespace longstride::detail::spgemm
