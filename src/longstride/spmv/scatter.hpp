#pragma once

#include <longstride/base/hash.hpp>
#include <longstride/loops.hpp>
#include <longstride/primitives/search.hpp>
#include <longstride/sparse/csr.hpp>
#include <longstride/spmv/tuning.hpp>

namespace longstride::detail::spmv {

/// Compares an entry's column with two that are read at about the same time: the one before it, and
/// the one at the same place in the row above.
struct SampleScatter {
  Csr rows;
  Index entry_count;

  KOKKOS_FUNCTION void operator()(Index sample, Index& cost) const {
    const auto entry =
        static_cast<Index>(mix_bits(sample) % static_cast<std::uint64_t>(entry_count));
    const Index row = row_of_entry(rows.offsets, {0, rows.row_count}, entry);
    const Index above = entry - (row > 0 ? rows.offsets[row] - rows.offsets[row - 1] : 0);
    const Index column = rows.columns[entry];
    const Index to_before = Kokkos::abs(column - rows.columns[larger<Index>(entry - 1, 0)]);
    const Index to_above = above < entry ? Kokkos::abs(column - rows.columns[above]) : to_before;
    cost += tuning::scatter_cost(smaller(to_before, to_above));
  }
};

/// Whether column-major vectors are better copied into rows first. Waits for `exec`.
template <class Exec>
bool pays_to_pack_x(const Exec& exec, const Csr& rows, Index entry_count) {
  const Index samples = smaller(entry_count, tuning::scatter_samples);
  if (samples == 0) return false;
  Index cost = 0;
  reduce_indices("longstride::spmv::scatter", exec, samples, SampleScatter{rows, entry_count},
                 cost);
  return tuning::pays_to_pack(static_cast<double>(cost) / static_cast<double>(samples), entry_count,
                              rows.column_count);
}

}  // namespace longstride::detail::spmv
