#pragma once

// The levels and work array with which Kokkos Kernels' own factorization can follow our analysis.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <numeric>
#include <vector>

#include <longstride/loops.hpp>

namespace longstride::hooks {

/// The work array has a whole row for each row that is factored at once. Chunks bound that.
template <class Handle>
void cut_levels_into_chunks(Handle& handle, Index most_work_entries) {
  const auto rows = static_cast<Index>(handle.get_nrows());
  const auto levels = static_cast<Index>(handle.get_num_levels());
  const Index chunk_rows = std::clamp<Index>(most_work_entries / rows, 1,
                                             static_cast<Index>(handle.get_level_maxrows()));
  handle.alloc_level_nchunks(levels);
  handle.alloc_level_nrowsperchunk(levels);
  const auto starts = handle.get_host_level_ptr();
  const auto chunks = handle.get_level_nchunks();
  const auto rows_of_a_chunk = handle.get_level_nrowsperchunk();
  for (Index level = 0; level < levels; ++level) {
    const Index size = starts(level + 1) - starts(level);
    chunks(level) = (size - 1) / chunk_rows + 1;
    rows_of_a_chunk(level) = std::min(size, chunk_rows);
  }
  handle.set_level_maxrowsperchunk(chunk_rows);
  handle.alloc_iw(chunk_rows, rows);
}

template <class Rows>
struct NumberRows {
  Rows rows;

  KOKKOS_FUNCTION void operator()(Index row) const { rows(row) = row; }
};

/// The levels get their sizes, but not their rows, which would take a sort. One row at a time in
/// the order of the matrix is right whatever the levels are.
template <class Exec, class Handle>
void schedule_row_by_row(const Exec& exec, Handle& handle, const std::vector<Index>& level_sizes) {
  const std::pair<Index, Index> used(0, std::ssize(level_sizes) + 1);
  const auto starts = Kokkos::subview(handle.get_host_level_ptr(), used);
  starts(0) = 0;
  std::partial_sum(level_sizes.begin(), level_sizes.end(), starts.data() + 1);
  Kokkos::deep_copy(exec, Kokkos::subview(handle.get_level_ptr(), used), starts);
  for_each_index("longstride::hooks::spiluk", exec, static_cast<Index>(handle.get_nrows()),
                 NumberRows<decltype(handle.get_level_idx())>{handle.get_level_idx()});
  handle.set_num_levels(level_sizes.size());
  handle.set_level_maxrows(*std::max_element(level_sizes.begin(), level_sizes.end()));
  cut_levels_into_chunks(handle, 0);
}

/// Each row of L ends in its diagonal.
template <class Handle, class Offsets, class Columns>
void schedule_levels(Handle& handle, const Offsets& l_offsets, const Columns& l_columns) {
  constexpr Index most_work_entries = Index{1} << 27;
  const Kokkos::HostSpace host;
  const auto offsets = Kokkos::create_mirror_view_and_copy(host, l_offsets);
  const auto columns = Kokkos::create_mirror_view_and_copy(host, l_columns);
  const auto level_of = Kokkos::create_mirror_view(host, handle.get_level_list());
  const auto order = Kokkos::create_mirror_view(host, handle.get_level_idx());
  const auto starts = handle.get_host_level_ptr();
  const auto rows = static_cast<Index>(handle.get_nrows());

  std::fill_n(starts.data(), rows + 1, 0);
  Index levels = 0;
  for (Index row = 0; row < rows; ++row) {
    Index level = 0;
    for (auto i = offsets(row); i + 1 < offsets(row + 1); ++i)
      level = std::max<Index>(level, level_of(columns(i)));
    level_of(row) = ++level;  // They count from 1.
    ++starts(level);
    levels = std::max(levels, level);
  }
  handle.set_num_levels(levels);
  handle.set_level_maxrows(*std::max_element(starts.data(), starts.data() + levels + 1));
  std::partial_sum(starts.data(), starts.data() + levels + 1, starts.data());
  std::vector<Index> next(starts.data(), starts.data() + levels);
  for (Index row = 0; row < rows; ++row) order(next[level_of(row) - 1]++) = row;

  Kokkos::deep_copy(handle.get_level_list(), level_of);
  Kokkos::deep_copy(handle.get_level_idx(), order);
  Kokkos::deep_copy(handle.get_level_ptr(), starts);
  cut_levels_into_chunks(handle, most_work_entries);
}

}  // namespace longstride::hooks
