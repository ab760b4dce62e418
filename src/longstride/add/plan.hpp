#pragma once

#include <array>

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

/// M or N as it was given, and what makes its rows ascend from entry 0.
struct Term {
  Pattern given;
  MergedRows merged;
};

struct SumAnalysis {
  Addends sorted;  ///< With strictly ascending rows.
  Addends rebased;
  Term m;
  Term n;
  Index entry_count = 0;
  MergeTiles tiles;
  Lease tile_storage;
  std::array<Lease, 4> copies;  ///< Of each term's offsets and values, where those were needed.
};

/// Which of 32 entries of a sum each term has, and how many it has before them.
struct SourceWord {
  static constexpr int entries = 32;

  std::uint32_t in_m;
  std::uint32_t in_n;
  Index before_in_m;
  Index before_in_n;
};

/// What an AddPlan keeps.
struct SumMap {
  Term m;
  Term n;
  Pattern sum;
  IndexBuffer offsets;
  IndexBuffer columns;
  Buffer words;                                ///< Empty if the terms have one pattern.
  SharedPool pool = std::make_shared<Pool>();  ///< For the sorted values of each sum.
};

inline constexpr const char* plan_reuse = "AddPlan::add";

template <class Exec>
SumAnalysis analyse_sum(const Exec& exec, const Addends& addends);

template <class Exec>
void write_sum(const Exec& exec, const SumAnalysis& plan, const Csr& sum);

template <class Exec>
void refresh_sum(const Exec& exec, const Addends& addends, const Csr& sum);

/// The addends need no values.
template <class Exec>
SumMap map_sum(const Exec& exec, const Addends& addends);

/// Throws StructureError unless the terms, and `sum` if there is one, have the planned patterns.
template <class Exec>
void check_mapped(const Exec& exec, const SumMap& map, const Addends& addends, const Csr* sum);

/// Waits for `exec`.
template <class Exec>
void copy_indices(const Exec& exec, IndexArray to, IndexArray from, Index count);

/// The terms have been checked.
template <class Exec>
void write_mapped(const Exec& exec, const SumMap& map, Addends addends, const Csr& sum,
                  bool with_pattern);

}  // namespace longstride::detail::add
