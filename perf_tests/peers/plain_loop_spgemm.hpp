#pragma once

#include <atomic>
#include <vector>

#include "peers/peers.hpp"

namespace longstride::peers {

/// The textbook numeric phase on host threads: each sums a row in an array with a place for every
/// column, and reads it out through the columns of `c`. It checks nothing.
template <class Result>
Call plain_loop_numeric_phase(const Result& a, const Result& b, const Result& c) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  using Value = typename Result::value_type;
  const Index threads = Host().concurrency();
  const auto arrays = std::make_shared<std::vector<std::vector<Value>>>(
      threads, std::vector<Value>(b.column_count()));
  return [=] {
    const Index rows = a.row_count();
    const Index rows_per_take = rows / threads / 32 + 1;
    std::atomic<Index> next{0};
    Kokkos::parallel_for(
        "peers::plain_loop", Kokkos::RangePolicy<Host>(0, threads, Kokkos::ChunkSize(1)),
        [&](Index thread) {
          Value* sums = (*arrays)[thread].data();
          const auto *a_offsets = a.offsets().data(), *b_offsets = b.offsets().data(),
                     *c_offsets = c.offsets().data();
          const auto *a_columns = a.columns().data(), *b_columns = b.columns().data(),
                     *c_columns = c.columns().data();
          const Value *a_values = a.values().data(), *b_values = b.values().data();
          Value* c_values = c.values().data();
          for (Index first = 0; (first = next.fetch_add(rows_per_take)) < rows;) {
            for (Index row = first; row < std::min(rows, first + rows_per_take); ++row) {
              for (Index i = a_offsets[row]; i < a_offsets[row + 1]; ++i) {
                const Value factor = a_values[i];
                for (Index j = b_offsets[a_columns[i]], end = b_offsets[a_columns[i] + 1]; j < end;
                     ++j)
                  sums[b_columns[j]] += factor * b_values[j];
              }
              for (Index i = c_offsets[row]; i < c_offsets[row + 1]; ++i)
                c_values[i] = std::exchange(sums[c_columns[i]], Value());
            }
          }
        });
  };
}

}  // namespace longstride::peers
