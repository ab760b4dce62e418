#pragma once

// Working memory from a pool.

#include <longstride/arch/capture.hpp>
#include <longstride/core/allocate.hpp>

namespace longstride::detail {

template <class Exec>
Queue queue_of(const Exec& exec) {
  return {home_of(exec), instance_of(exec)};
}

/// Spare room lets a need that grows slowly allocate seldom.
constexpr Index grown_size(Index old_bytes, Index bytes) {
  constexpr Index largest_doubled = Index{1} << 20;
  if (old_bytes == 0) return bytes;
  return larger(saturating_sum(bytes, bytes / 8), 2 * smaller(old_bytes, largest_doubled));
}

/// At least `bytes` bytes of Space for kernels on `exec`: an idle block of the pool, or else a new
/// one. What a graph borrows from the library's pool stays the graph's while that lives.
template <class Space, class Exec>
Lease borrow_in(const SharedPool& pool, const char* label, const Exec& exec, Index bytes) {
  if (bytes == 0) return {};
  const arch::Capture<Exec> capture(exec);
  const Queue queue{{Space::name(), arch::device_of(exec)},
                    instance_of(exec),
                    capture.number() != 0 && pool == library_pool() ? capture.number() : 0};
  Pool::Blocks block = pool->take(label, queue, bytes);
  if (const Index held = block.empty() ? 0 : block.front().buffer.bytes(); held < bytes) {
    block.clear();
    block = block_of(label, {}, capture.permitting([&] {
      return allocate_in<Space>(label, exec, grown_size(held, bytes));
    }));
  }
  if (block.front().queue.graph != queue.graph) {
    capture.at_end(
        [](void* graph) { library_pool()->end_graph(reinterpret_cast<std::uintptr_t>(graph)); });
  }
  block.front().queue = queue;
  return {pool, std::move(block)};
}

template <class Exec>
Lease borrow(const SharedPool& pool, const char* label, const Exec& exec, Index bytes) {
  return borrow_in<typename Exec::memory_space>(pool, label, exec, bytes);
}

/// Room for `count` values of T, from the library's pool.
template <class T = std::byte, class Exec>
Lease temporary(const char* label, const Exec& exec, Index count) {
  return borrow(library_pool(), label, exec, saturating_product(count, bytes_of<T>));
}

/// Memory that a plan keeps may be read on any instance, so it cannot come from a pool.
enum class Lifetime : std::uint8_t { call, plan };

template <class Exec>
Lease memory_for(Lifetime lifetime, const char* label, const Exec& exec, Index bytes) {
  if (lifetime == Lifetime::call) return temporary(label, exec, bytes);
  return {nullptr, block_of(label, {}, allocate(label, exec, bytes))};
}

}  // namespace longstride::detail
