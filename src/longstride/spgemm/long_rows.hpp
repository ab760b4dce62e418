#pragma once

// Rows of C whose table would break the bound on working memory. Their columns are found a batch at
// a time by sorting, and their sums are made in C itself.

#include <Kokkos_Core.hpp>
#include <algorithm>

#include <longstride/base/unaligned.hpp>
#include <longstride/core/geometry.hpp>
#include <longstride/sparse/csr.hpp>

namespace longstride::detail {

/// For devices, which have no std::sort.
LONGSTRIDE_INLINE void heap_sort(Index* items, Index count) {
  const auto sift_down = [items](Index item, Index place, Index end) {
    for (Index child = 2 * place + 1; child < end; place = child, child = 2 * place + 1) {
      if (child + 1 < end && items[child + 1] > items[child]) ++child;
      if (items[child] <= item) break;
      items[place] = items[child];
    }
    items[place] = item;
  };
  for (Index root = count / 2 - 1; root >= 0; --root) sift_down(items[root], root, count);
  for (Index end = count - 1; end > 0; --end) {
    const Index displaced = items[end];
    items[end] = items[0];
    sift_down(displaced, 0, end);
  }
}

LONGSTRIDE_INLINE void sort_columns(Index* columns, Index count) {
  KOKKOS_IF_ON_HOST((std::sort(columns, columns + count);))
  KOKKOS_IF_ON_DEVICE((heap_sort(columns, count);))
}

struct LongRow {
  Csr a;
  Csr b;
  Index row;
  Index* list;
  Index capacity;  ///< Of the list; at least 2.

  [[nodiscard]] LONGSTRIDE_COLD Index count() const {
    Index total = 0;
    for (Index least = 0; least < b.column_count;) total += list_batch(least);
    return total;
  }

  template <class Scalar>
  LONGSTRIDE_COLD void multiply(Csr c, Span entries) const {
    for (Index least = 0, next = entries.begin; least < b.column_count;) {
      for (Index i = 0, listed = list_batch(least); i < listed; ++i, ++next) {
        c.columns.set(next, list[i]);
        store_value(Scalar{}, c.values, next);
      }
    }
    for_each_product([&](Index i, Index j) {
      Index entry = entries.begin;
      for (Index beyond = entries.end; beyond - entry > 1;) {
        const Index middle = entry + (beyond - entry) / 2;
        (c.columns[middle] <= b.columns[j] ? entry : beyond) = middle;
      }
      const Scalar term = load_value<Scalar>(a.values, i) * load_value<Scalar>(b.values, j);
      store_value<Scalar>(load_value<Scalar>(c.values, entry) + term, c.values, entry);
    });
  }

  /// Calls visit(entry of A, entry of B).
  template <class Visit>
  LONGSTRIDE_INLINE void for_each_product(const Visit& visit) const {
    for (Index i = a.offsets[row]; i < a.offsets[row + 1]; ++i) {
      for (Index j = b.offsets[a.columns[i]]; j < b.offsets[a.columns[i] + 1]; ++j) visit(i, j);
    }
  }

  /// Lists the next columns from `least` on, moves `least` past them, and returns their number.
  LONGSTRIDE_COLD Index list_batch(Index& least) const {
    Index beyond = b.column_count;
    Index listed = 0;
    for_each_product([&](Index, Index j) {
      if (b.columns[j] < least || b.columns[j] >= beyond) return;
      list[listed++] = b.columns[j];
      if (listed < capacity) return;
      listed = sort_distinct(listed);
      if (listed <= capacity / 2) return;
      listed = capacity / 2;
      beyond = list[listed];
    });
    least = beyond;
    return sort_distinct(listed);
  }

  [[nodiscard]] LONGSTRIDE_COLD Index sort_distinct(Index listed) const {
    sort_columns(list, listed);
    Index kept = 0;
    for (Index i = 0; i < listed; ++i) {
      if (kept == 0 || list[i] != list[kept - 1]) list[kept++] = list[i];
    }
    return kept;
  }
};

}  // namespace longstride::detail
