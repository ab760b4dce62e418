#pragma once

#include <utility>

#include <longstride/arch/bits.hpp>
#include <longstride/elementwise/bytes.hpp>
#include <longstride/sparse/index_buffer.hpp>
#include <longstride/sparse/offsets.hpp>

namespace longstride::detail {

/// One pass of a radix sort. A thread takes its items in order, which makes the sort stable.
template <bool Places>
struct RadixPass {
  static constexpr int bits = 5;
  static constexpr Index items_per_thread = 64;

  const Index* keys;
  Index count;
  Index threads;
  int shift;
  IndexArray from;
  IndexArray to;
  Index* cursors;

  KOKKOS_FUNCTION void operator()(Index thread) const {
    const Span mine = tile(count, items_per_thread, thread);
    for (Index i = mine.begin; i < mine.end; ++i) {
      const Index item = shift == 0 ? i : from[i];
      const Index digit = keys[item] >> shift & ((1 << bits) - 1);
      const Index place = cursors[digit * threads + thread]++;
      if constexpr (Places) to.set(place, item);
    }
  }
};

/// The indices 0 to count - 1 in ascending order of their keys, which are below `key_count`.
template <class Exec>
IndexBuffer order_by_key(const char* label, const Exec& exec, const Index* keys, Index count,
                         Index key_count) {
  constexpr int bits = RadixPass<true>::bits;
  const Index threads = ceil_div(count, RadixPass<true>::items_per_thread);
  const Buffer buffer = allocate<Index>(label, exec, threads << bits);
  auto* cursors = buffer.data<Index>();
  IndexBuffer from(label, exec, count, count - 1);
  IndexBuffer to(label, exec, count, count - 1);
  for (int shift = 0; shift == 0 || shift < arch::ceil_log2(key_count); shift += bits) {
    std::swap(from, to);
    set_bytes(exec, cursors, buffer.bytes(), 0);
    for_each_index(label, exec, threads,
                   RadixPass<false>{keys, count, threads, shift, from.array, to.array, cursors});
    counts_to_offsets(label, exec, cursors, threads << bits);
    for_each_index(label, exec, threads,
                   RadixPass<true>{keys, count, threads, shift, from.array, to.array, cursors});
  }
  return to;
}

}  // namespace longstride::detail
