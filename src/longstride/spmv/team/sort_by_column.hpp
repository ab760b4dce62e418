#pragma once

// Groups a matrix's entries by column while the host does not know how many there are. It sorts
// all places that the matrix has room for, and the unused ones come last.

#include <longstride/loops.hpp>
#include <longstride/primitives/radix_sort.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/sparse/groups.hpp>

namespace longstride::detail::spmv {

struct ColumnKeys {
  Csr matrix;

  [[nodiscard]] LONGSTRIDE_INLINE Index size() const { return matrix.capacity; }
  [[nodiscard]] LONGSTRIDE_INLINE static Index item(Index place) { return place; }
  LONGSTRIDE_INLINE Index operator()(Index entry) const {
    const bool is_used = entry >= matrix.offsets[0] && entry < matrix.offsets[matrix.row_count];
    return is_used ? matrix.columns[entry] : matrix.column_count;
  }
};

/// Sets the offsets and the keys from the sorted sources.
struct LocateColumns {
  ColumnKeys columns;
  GroupArrays groups;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Csr& matrix = columns.matrix;
    if (i <= matrix.column_count) {
      groups.offsets.set(i, first_where_not(Index{0}, matrix.capacity, [&](Index place) {
                           return columns(groups.sources[place]) < i;
                         }));
    }
    if (i < matrix.capacity)
      groups.keys.set(i, row_of_entry(matrix.offsets, {0, matrix.row_count}, groups.sources[i]));
  }
};

/// The groups' entry count is the matrix's capacity.
template <class Team, class Exec>
Groups sort_by_column(const char* label, const Exec& exec, const Csr& matrix) {
  const Index room = matrix.capacity;
  const auto indices = [&](Index count, Index largest) {
    return IndexBuffer(Lifetime::call, label, exec, count, largest);
  };
  Groups groups{matrix.column_count, room, indices(saturating_sum(matrix.column_count, 1), room),
                indices(room, larger(room, matrix.row_count)), indices(room, room)};
  const Lease counts = temporary<Index>(label, exec, radix_sort_counts(room));
  radix_sort<Team>(label, exec, ColumnKeys{matrix}, arch::ceil_log2(matrix.column_count + 1),
                   groups.sources.array, groups.keys.array, counts.data<Index>());
  for_each_index(label, exec, larger(room, matrix.column_count + 1),
                 LocateColumns{{matrix}, groups.arrays()});
  return groups;
}

}  // namespace longstride::detail::spmv
