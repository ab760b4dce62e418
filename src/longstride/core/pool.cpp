#include <longstride/core/pool.hpp>

#include <algorithm>
#include <array>

namespace longstride::detail {
namespace {

/// A plan may hold so much beyond twice its need.
constexpr Index spare_bytes = 4096;

bool serves(const Block& block, std::string_view label, const Queue& queue) {
  return (block.queue.instance == queue.instance || block.queue.instance == 0) &&
         block.label == label && block.queue.home == queue.home;
}

/// Any block that is large enough comes before any that is not, and among those the closest.
bool suits_better(Index size, Index other, Index wanted) {
  return other >= wanted ? size >= wanted && size < other : size > other;
}

}  // namespace

Pool::~Pool() {
  if (const auto source = source_.lock()) source->inherit(std::move(idle_));
}

Pool::Blocks Pool::take(std::string_view label, const Queue& queue, Index bytes) {
  Blocks taken;
  SharedPool source;
  {
    const std::lock_guard lock(mutex_);
    auto best = idle_.end();
    for (auto block = idle_.begin(); block != idle_.end(); ++block) {
      if (serves(*block, label, queue) &&
          (best == idle_.end() ||
           suits_better(block->buffer.bytes(), best->buffer.bytes(), bytes))) {
        best = block;
      }
    }
    if (best != idle_.end()) taken.splice(taken.end(), idle_, best);
    if (taken.empty()) source = source_.lock();
  }
  if (!source) return taken;
  return source->take_at_most(label, queue, bytes,
                              saturating_sum(saturating_product(bytes, 2), spare_bytes));
}

Pool::Blocks Pool::take_at_most(std::string_view label, const Queue& queue, Index bytes,
                                Index most_bytes) {
  Blocks taken = take(label, queue, bytes);
  if (taken.empty() || taken.front().buffer.bytes() <= most_bytes) return taken;
  keep(std::move(taken));
  return {};
}

void Pool::keep(Blocks blocks) {
  Blocks evicted;
  const std::lock_guard lock(mutex_);
  idle_.splice(idle_.begin(), blocks);
  evict_old_queues(evicted);
}

void Pool::forget_source() {
  const std::lock_guard lock(mutex_);
  source_.reset();
}

/// Any number of plans may end, so each kind of block stays only up to twice its largest.
void Pool::inherit(Blocks blocks) {
  Blocks evicted;
  const std::lock_guard lock(mutex_);
  while (!blocks.empty()) {
    const Block& newest = blocks.front();
    idle_.splice(idle_.begin(), blocks, blocks.begin());
    const auto is_alike = [&](const Block& block) {
      return serves(block, newest.label, newest.queue);
    };
    auto largest = idle_.begin();
    for (auto block = idle_.begin(); block != idle_.end(); ++block) {
      if (is_alike(*block) && block->buffer.bytes() > largest->buffer.bytes()) largest = block;
    }
    Index room = largest->buffer.bytes();
    for (auto next = idle_.begin(); next != idle_.end();) {
      const auto block = next++;
      if (block == largest || !is_alike(*block)) continue;
      if (block->buffer.bytes() <= room) {
        room -= block->buffer.bytes();
      } else {
        evicted.splice(evicted.end(), idle_, block);
      }
    }
  }
  evict_old_queues(evicted);
}

void Pool::evict_old_queues(Blocks& evicted) {
  if (std::ssize(idle_) <= most_queues) return;
  std::array<const Queue*, most_queues> recent{};
  for (auto next = idle_.begin(); next != idle_.end();) {
    const auto block = next++;
    const auto place = std::ranges::find_if(
        recent, [&](const Queue* queue) { return queue == nullptr || *queue == block->queue; });
    if (place == recent.end()) {
      evicted.splice(evicted.end(), idle_, block);
    } else {
      *place = &block->queue;
    }
  }
}

}  // namespace longstride::detail
