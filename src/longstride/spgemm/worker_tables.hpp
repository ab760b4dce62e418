#pragma once

// Gustavson's method with a hash table for each worker, which any back end can run. A row's
// products are added in the order they are stored, so values repeat bit for bit.

#include <Kokkos_Core.hpp>
#include <algorithm>

#include <longstride/base/hash.hpp>
#include <longstride/core/allocate.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/loops.hpp>
#include <longstride/spgemm/long_rows.hpp>
#include <longstride/spgemm/plan.hpp>

namespace longstride::detail {

/// Sized for one row, so that short rows stay in the cache. If it has a slot for every column,
/// the column is the slot, and the table is in order.
class ColumnTable {
 public:
  static constexpr Index empty = -1;

  LONGSTRIDE_INLINE static Index slots_for(Index most_entries, Index column_count) {
    // Small tables can afford to be emptier, which saves collisions.
    const Index wanted = 2 * (most_entries + smaller<Index>(most_entries, 512));
    return smaller(column_count, Index{1} << arch::ceil_log2(wanted));
  }

  LONGSTRIDE_INLINE ColumnTable(Index* keys, Index slots, Index column_count)
      : keys_(keys),
        slots_(slots),
        is_direct_(slots_ == column_count),
        shift_(64 - arch::ceil_log2(slots_)) {
    for (Index slot = 0; slot < slots_; ++slot) keys[slot] = empty;
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool is_direct() const { return is_direct_; }

  /// The slot that holds `column`, or the empty one where it belongs.
  [[nodiscard]] LONGSTRIDE_INLINE Index find(Index column) const {
    if (is_direct_) return column;
    auto slot =
        static_cast<Index>(static_cast<std::uint64_t>(column) * golden_ratio_bits >> shift_);
    // One test for both endings keeps the branch predictable.
    while (smaller(static_cast<std::uint64_t>(keys_[slot] ^ column),
                   static_cast<std::uint64_t>(keys_[slot] ^ empty)) != 0) {
      slot = (slot + 1) & (slots_ - 1);
    }
    return slot;
  }

  /// Returns 1 if the slot was empty.
  LONGSTRIDE_INLINE Index occupy(Index slot, Index column) const {
    const Index was_empty = keys_[slot] == empty ? 1 : 0;
    keys_[slot] = column;
    return was_empty;
  }

 private:
  Index* keys_;
  Index slots_;
  bool is_direct_;
  int shift_;
};

struct CountRow {
  static constexpr Index bytes_per_slot = bytes_of<Index>;

  Csr a;
  Csr b;
  RowArrays rows;
  Index b_entries;

  LONGSTRIDE_INLINE void operator()(Index row, std::byte* memory, Index capacity) const {
    const Index most_entries = smaller(rows.multiplications[row], b_entries);
    if (most_entries == 0) return;
    auto* keys = reinterpret_cast<Index*>(memory);
    const Index slots = ColumnTable::slots_for(most_entries, b.column_count);
    if (slots >= capacity) {
      rows.offsets[row] = LongRow{a, b, row, keys, capacity}.count();
      return;
    }
    const ColumnTable table(keys, slots, b.column_count);
    Index count = 0;
    for (Index i = a.offsets[row], a_end = a.offsets[row + 1]; i < a_end; ++i) {
      for (Index j = b.offsets[a.columns[i]], end = b.offsets[a.columns[i] + 1]; j < end; ++j) {
        const Index column = b.columns[j];
        count += table.occupy(table.find(column), column);
      }
    }
    rows.offsets[row] = count;
  }
};

template <class Scalar>
struct MultiplyRow {
  /// A sum, a key, and a place in the list of columns.
  static constexpr Index bytes_per_slot = bytes_of<Scalar> + 2 * bytes_of<Index>;

  Csr a;
  Csr b;
  Csr c;
  RowArrays rows;

  LONGSTRIDE_INLINE void operator()(Index row, std::byte* memory, Index capacity) const {
    const Span entries{rows.offsets[row], rows.offsets[row + 1]};
    if (entries.size() == 0) return;
    auto* sums = reinterpret_cast<Scalar*>(memory);
    auto* keys = reinterpret_cast<Index*>(sums + capacity);
    Index* columns = keys + capacity;
    const Index slots = ColumnTable::slots_for(entries.size(), b.column_count);
    if (slots >= capacity)
      return LongRow{a, b, row, keys, 2 * capacity}.multiply<Scalar>(c, entries);
    const ColumnTable table(keys, slots, b.column_count);
    for (Index slot = 0; slot < slots; ++slot) sums[slot] = Scalar{};

    Index count = 0;
    for (Index i = a.offsets[row], a_end = a.offsets[row + 1]; i < a_end; ++i) {
      const auto factor = load_value<Scalar>(a.values, i);
      for (Index j = b.offsets[a.columns[i]], end = b.offsets[a.columns[i] + 1]; j < end; ++j) {
        const Index column = columns[count] = b.columns[j];
        const Index slot = table.find(column);
        count += table.occupy(slot, column);
        sums[slot] += factor * load_value<Scalar>(b.values, j);
      }
    }

    if (table.is_direct()) {
      for (Index slot = 0, found = 0; found < count; ++slot) {
        columns[found] = slot;
        found += keys[slot] != ColumnTable::empty ? 1 : 0;
      }
    } else {
      sort_columns(columns, count);
    }
    for (Index i = 0; i < count; ++i) {
      c.columns.set(entries.begin + i, columns[i]);
      store_value(sums[table.find(columns[i])], c.values, entries.begin + i);
    }
  }
};

/// Workers take rows a few at a time from a shared counter, since rows differ so much in work.
template <class Body>
struct TakeRows {
  Body body;
  Index row_count;
  Index rows_per_take;
  Index* next_row;
  std::byte* tables;
  Index slots;

  KOKKOS_FUNCTION void operator()(Index worker) const {
    const Body local = body;  // A local copy stays in registers.
    std::byte* table = tables + worker * slots * Body::bytes_per_slot;
    for (Index first = 0;
         (first = Kokkos::atomic_fetch_add(next_row, rows_per_take)) < row_count;) {
      const Index end = first + smaller(rows_per_take, row_count - first);
      for (Index row = first; row < end; ++row) local(row, table, slots);
    }
  }
};

/// Gives `plan` tables for rows of `most_entries`, and as many workers, as far as the memory bound
/// allows.
template <class Exec>
void allocate_tables(const Exec& exec, SpgemmAnalysis& plan, Index most_entries,
                     Index bytes_per_slot) {
  const Index budget = (Index{192} << 20) + plan.entry_count;
  // The spare slot lets a full list of columns take one more, which is then dropped.
  const Index wanted = ColumnTable::slots_for(most_entries, plan.b.column_count) + 1;
  plan.table_slots = round_up(std::min(wanted, budget / bytes_per_slot), 16);
  const Index table_bytes = saturating_product(plan.table_slots, bytes_per_slot);
  plan.worker_count = std::clamp<Index>(
      std::min(budget / table_bytes, plan.multiplication_count / 4096), 1, exec.concurrency());
  plan.tables = {};
  plan.tables = allocate("longstride::spgemm::tables", exec, plan.worker_count * table_bytes);
}

template <class Exec, class Body>
void run_workers(const char* label, const Exec& exec, const SpgemmAnalysis& plan,
                 const Body& body) {
  const Index row_count = plan.a.row_count;
  Index* next_row = plan.rows().counters;
  set_bytes(exec, next_row, bytes_of<Index>, 0);
  for_each_index(label, exec, plan.worker_count,
                 TakeRows<Body>{body, row_count,
                                std::clamp<Index>(row_count / plan.worker_count / 1024, 1, 256),
                                next_row, plan.tables.data(), plan.table_slots});
}

}  // namespace longstride::detail
