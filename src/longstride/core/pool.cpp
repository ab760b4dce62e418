#include <longstride/core/pool.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace longstride::detail {
namespace {

/// A plan may hold so much beyond twice its need.
constexpr Index spare_bytes = 4096;

bool serves(const Block& block, std::string_view label, const Queue& queue) {
  return (block.queue.instance == queue.instance || block.queue.instance == 0) &&
         (block.queue.graph == queue.graph || block.queue.graph == 0) && block.label == label &&
         block.queue.home == queue.home;
}

/// Any block that is large enough comes before any that is not, and among those the closest.
bool suits_better(Index size, Index other, Index wanted) {
  return other >= wanted ? size >= wanted && size < other : size > other;
}

Pool::Blocks take_best(Pool::Blocks& from, std::string_view label, const Queue& queue,
                       Index bytes) {
  auto best = from.end();
  for (auto block = from.begin(); block != from.end(); ++block) {
    const Index size = block->buffer.bytes();
    if (serves(*block, label, queue) && (size >= bytes || queue.graph == 0) &&
        (best == from.end() || suits_better(size, best->buffer.bytes(), bytes))) {
      best = block;
    }
  }
  Pool::Blocks taken;
  if (best != from.end()) taken.splice(taken.end(), from, best);
  return taken;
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
    if (queue.graph != 0) taken = take_best(in_graphs_, label, queue, bytes);
    if (taken.empty()) taken = take_best(idle_, label, queue, bytes);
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
  if (blocks.empty()) return;
  if (blocks.front().queue.graph != 0) return in_graphs_.splice(in_graphs_.begin(), blocks);
  if (blocks.front().buffer.bytes() > bounds_.bytes) return evicted.swap(blocks);
  idle_.splice(idle_.begin(), blocks);
  evict_old_queues(evicted);
  evict_old_bytes(evicted);
}

void Pool::end_graph(std::uint64_t graph) {
  const std::lock_guard lock(mutex_);
  for (auto next = in_graphs_.begin(); next != in_graphs_.end();) {
    const auto block = next++;
    if (block->queue.graph != graph) continue;
    // Kernels from before the capture may be pending, and the graph may never have run.
    block->queue.graph = 0;
    block->is_prepared = false;
    idle_.splice(idle_.end(), in_graphs_, block);
  }
}

Index Pool::release(bool even_of_graphs) {
  Blocks released;
  const std::lock_guard lock(mutex_);
  released.swap(idle_);
  if (even_of_graphs) released.splice(released.end(), in_graphs_);
  Index bytes = 0;
  for (const Block& block : released) bytes += block.buffer.bytes();
  return bytes;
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
  if (std::ssize(idle_) <= bounds_.queues) return;
  std::array<const Queue*, of_the_library.queues> places{};
  const auto recent = std::span(places).first(bounds_.queues);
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

/// In the home of the newest block.
void Pool::evict_old_bytes(Blocks& evicted) {
  const Home home = idle_.front().queue.home;
  Index room = bounds_.bytes;
  for (auto next = idle_.begin(); next != idle_.end();) {
    const auto block = next++;
    if (block->queue.home != home) continue;
    if (block->buffer.bytes() <= room) {
      room -= block->buffer.bytes();
    } else {
      evicted.splice(evicted.end(), idle_, block);
    }
  }
}

}  // namespace longstride::detail
