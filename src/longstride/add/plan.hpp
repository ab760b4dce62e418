#pragma once

#include <longstride/core/buffer.hpp>
#include <longstride/sparse/duplicates.hpp>

namespace longstride::detail::add {

struct Addends {
  Parts alpha;
  Csr m;
  Parts beta;
  Csr n;
};

/// A place in the merged sequence of each row's entries in M and N, and then that row's end.
struct MergePoint {
  Index row;
  Index in_m;
  Index in_n;
};

/// Nearly equal tiles of that sequence. A column that a row has in both is within one tile.
struct MergeTiles {
  Index count = 0;
  MergePoint* points = nullptr;
  Index* first_entries = nullptr;  ///< Of the sum. Until the tiles are counted, their sizes.
};

struct SumAnalysis {
  Addends sorted;  ///< With strictly ascending rows.
  MergedRows merged_m;
  MergedRows merged_n;
  Index given_m_entries = 0;
  Index given_n_entries = 0;
  Index entry_count = 0;
  MergeTiles tiles;
  Buffer tile_storage;
};

template <class Exec>
SumAnalysis analyse_sum(const Exec& exec, const Addends& addends);

template <class Exec>
void write_sum(const Exec& exec, const SumAnalysis& plan, const Csr& sum);

template <class Exec>
void refresh_sum(const Exec& exec, const Addends& addends, const Csr& sum);

}  // namespace longstride::detail::add
