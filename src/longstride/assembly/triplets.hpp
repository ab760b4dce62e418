#pragma once

// How kernels read the caller's indices.

#include <string>

#include <longstride/assembly/plan.hpp>
#include <longstride/sparse/load_indices.hpp>

namespace longstride::detail::assembly {

struct StridedIndices {
  IndexArray first;
  Index stride;
  Index extent;

  explicit StridedIndices(const GivenIndices& given)
      : first{given.array.data, given.array.element_bytes == 8, given.is_signed},
        stride(given.array.stride[0] / given.array.element_bytes),
        extent(given.extent) {}

  LONGSTRIDE_INLINE Index operator[](Index i) const { return first.unchecked(i * stride); }

  /// Those of the triplets from `begin` on, at place(i).
  template <int N, class Place>
  LONGSTRIDE_INLINE void load(Index begin, Index (&loaded)[N], const Place& place) const {
    IndexArray from = first;
    from.data = static_cast<std::byte*>(from.data) + begin * stride * from.width();
    load_indices(from, loaded, [&](int i) { return place(i) * stride; });
  }

  /// An unsigned index that looks negative is past every extent.
  [[nodiscard]] LONGSTRIDE_INLINE bool drops(Index index) const {
    return first.is_signed && index < 0;
  }
  [[nodiscard]] LONGSTRIDE_INLINE bool holds(Index index) const {
    return static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(extent);
  }

  [[nodiscard]] std::string text(Index index) const {
    return first.is_signed ? std::to_string(index)
                           : std::to_string(static_cast<std::uint64_t>(index));
  }
};

struct PlaceTriplet {
  StridedIndices rows;
  StridedIndices columns;

  LONGSTRIDE_INLINE Destination operator()(Index, IndexArray, Index triplet) const {
    const Index column = columns[triplet];
    return {column < 0 ? -1 : rows[triplet], column};
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool keeps(Index row, Index column) const {
    return rows.holds(row) && columns.holds(column);
  }

  /// A stray triplet is past an extent, and has no index that drops it.
  [[nodiscard]] LONGSTRIDE_INLINE bool strays(Index row, Index column) const {
    return !keeps(row, column) && !rows.drops(row) && !columns.drops(column);
  }
};

}  // namespace longstride::detail::assembly
