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

  /// It keeps blocks for so many instances: those that used it last.
  static constexpr int most_queues = 8;

  /// A plan's pool may have a `source`. It takes blocks from there that are at most about twice its
  /// need, and at its end leaves its own there, if the source still exists.
  explicit Pool(std::weak_ptr<Pool> source = {}) : source_(std::move(source)) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// The smallest idle block that has `bytes`, or else one that is too small, or none.
  Blocks take(std::string_view label, const Queue& queue, Index bytes);

  void keep(Blocks blocks);

  /// For blocks that more than one instance has read: the source could not tell when they are free.
  void forget_source();

 private:
  Blocks take_at_most(std::string_view label, const Queue& queue, Index bytes, Index most_bytes);
  void inherit(Blocks blocks);
  void evict_old_queues(Blocks& evicted);

  std::mutex mutex_;  // Nothing is freed under it, because freeing waits for every instance.
  Blocks idle_;       // The last used first.
  std::weak_ptr<Pool> source_;
};

using SharedPool = std::shared_ptr<Pool>;

/// One block, which returns to its pool at the end; see borrow().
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
