#pragma once

#include <longstride/arch/streaming.hpp>
#include <longstride/spmv/stored_rows.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail::spmv {

/// A lane's entries of a tile, a warp's width apart, and zeros beyond the last. With MayWiden, the
/// matrix may have a narrower type, which costs registers.
template <class Team, class Scalar, class Column, bool MayWiden>
struct TileEntries {
  static constexpr int batch = tuning::tile_entries / Team::lanes;

  std::common_type_t<Column, std::uint32_t> columns[batch];
  Scalar values[batch];

  /// The lane's first entry is `first`, and the tile ends `count` places after that.
  LONGSTRIDE_INLINE TileEntries(const Csr& rows, const Column* all, Index first, int count,
                                std::uint32_t first_column = 0) {
    load(all + first, count, columns);
    with_type_within<Scalar>(MayWiden ? rows.type : scalar_type_of<Scalar>,
                             [&]<class Stored>(Stored) {
                               load(static_cast<const Stored*>(rows.values) + first, count, values);
                             });
    LONGSTRIDE_UNROLL
    for (auto& column : columns) column += first_column;
  }

  template <class To, class From>
  LONGSTRIDE_INLINE static void load(const From* mine, int count, To (&loaded)[batch]) {
    LONGSTRIDE_UNROLL
    for (int j = 0; j < batch; ++j)
      loaded[j] = To(j * Team::lanes < count ? arch::load_once(mine + j * Team::lanes) : From{});
  }
};

/// Calls body(indices) with a pointer of their type.
template <class Body>
LONGSTRIDE_INLINE void with_pointer_to(IndexArray indices, const Body& body) {
  if (indices.wide) {
    body(static_cast<const Index*>(indices.data));
  } else {
    body(static_cast<const std::uint32_t*>(indices.data));
  }
}

}  // namespace longstride::detail::spmv
