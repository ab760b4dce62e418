#pragma once

// Working memory in stream order. A call leases blocks while it queues its kernels, and returns
// them without waiting. A returned block serves only its own instance, whose next kernels run after
// those. So any number of threads and instances can share a pool.

#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <string_view>

#include <longstride/core/buffer.hpp>
#include <longstride/core/home.hpp>

namespace longstride::detail {

/// Where kernels run in order; see queue_of().
struct Queue {
  Home home;
  std::uint32_t instance = 0;  ///< 0 if no kernel is pending, so that any instance may follow.
  std::uint64_t graph = 0;     ///< That the instance is capturing its kernels into, if any.

  bool operator==(const Queue&) const = default;
};

struct Block {
  std::string_view label;
  Queue queue;  ///< Whose kernels may still use it.
  Buffer buffer;
  bool is_prepared = false;  ///< Its last lease left in it what the next one needs.
};

class Pool {
 public:
  /// Blocks move between lists, so that returning one cannot fail.
  using Blocks = std::list<Block>;

  /// What it keeps idle. The blocks that were used last stay.
  struct Bounds {
    int queues;
    Index bytes;  ///< In one memory space of one device.
  };
  static constexpr Bounds of_an_owner{8, largest_index};
  static constexpr Bounds of_the_library{64, Index{256} << 20};

  /// A plan's pool may have a `source`. It takes blocks from there that are at most about twice its
  /// need, and at its end leaves its own there, if the source still exists.
  explicit Pool(std::weak_ptr<Pool> source = {}, Bounds bounds = of_an_owner)
      : bounds_(bounds), source_(std::move(source)) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// The smallest idle block that has `bytes`, or else one that is too small, or none. A graph gets
  /// none that is too small, since a capture cannot free it.
  Blocks take(std::string_view label, const Queue& queue, Index bytes);

  /// Blocks that a graph uses serve only its capture, until end_graph().
  void keep(Blocks blocks);

  /// Frees nothing, so the driver may call it.
  void end_graph(std::uint64_t graph);

  /// Frees the idle blocks, and returns their bytes.
  Index release(bool even_of_graphs = false);

  /// For blocks that more than one instance has read: the source could not tell when they are free.
  void forget_source();

 private:
  Blocks take_at_most(std::string_view label, const Queue& queue, Index bytes, Index most_bytes);
  void inherit(Blocks blocks);
  void evict_old_queues(Blocks& evicted);
  void evict_old_bytes(Blocks& evicted);

  Bounds bounds_;
  std::mutex mutex_;  // Nothing is freed under it, because freeing waits for every instance.
  Blocks idle_;       // The last used first.
  Blocks in_graphs_;
  std::weak_ptr<Pool> source_;
};

using SharedPool = std::shared_ptr<Pool>;

/// The pool of calls that have no other. Kokkos::finalize empties it.
const SharedPool& library_pool();

/// One block, which at the end returns to its pool, or without one is freed; see borrow().
class Lease {
 public:
  Lease() = default;
  Lease(SharedPool pool, Pool::Blocks block) : pool_(std::move(pool)), block_(std::move(block)) {}
  Lease(Lease&&) = default;
  Lease& operator=(Lease&& other) noexcept {
    Lease taken(std::move(other));
    pool_.swap(taken.pool_);
    block_.swap(taken.block_);
    return *this;
  }
  ~Lease() {
    if (pool_) pool_->keep(std::move(block_));
  }

  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return block_.empty() ? nullptr : block_.front().buffer.data<T>();
  }

  [[nodiscard]] Index bytes() const { return block_.empty() ? 0 : block_.front().buffer.bytes(); }

  /// For contents that one call leaves for the next. A call clears it before its first launch and
  /// sets it after its last, so that one that throws in between leaves nothing that is trusted.
  [[nodiscard]] bool& is_prepared() { return block_.front().is_prepared; }

 private:
  SharedPool pool_;
  Pool::Blocks block_;
};

/// A list of one block.
inline Pool::Blocks block_of(std::string_view label, const Queue& queue, Buffer buffer,
                             bool is_prepared = false) {
  Pool::Blocks blocks;
  blocks.push_back({label, queue, std::move(buffer), is_prepared});
  return blocks;
}

}  // namespace longstride::detail
