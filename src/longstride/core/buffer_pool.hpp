#pragma once

#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include <longstride/core/buffer.hpp>

namespace longstride::detail {

/// Buffers that nobody uses, kept by their labels.
class BufferPool {
 public:
  /// An idle buffer of any size, or an empty one.
  Buffer take(std::string_view label) {
    const std::lock_guard lock(mutex_);
    Slot* chosen = nullptr;
    for (Slot& slot : slots_) {
      if (slot.label == label && (chosen == nullptr || slot.idle.bytes() > chosen->idle.bytes())) {
        chosen = &slot;
      }
    }
    return chosen != nullptr ? std::move(chosen->idle) : Buffer();
  }

  /// `label` must outlive the pool.
  void keep(std::string_view label, Buffer buffer) {
    const std::lock_guard lock(mutex_);
    for (Slot& slot : slots_) {
      if (slot.label == label && slot.idle.bytes() == 0) {
        slot.idle = std::move(buffer);
        return;
      }
    }
    slots_.push_back({label, std::move(buffer)});
  }

 private:
  struct Slot {
    std::string_view label;
    Buffer idle;
  };

  std::mutex mutex_;  // A plan may end in another thread than the one that uses the pool.
  std::vector<Slot> slots_;
};

/// May be empty, or outlive its pool.
using PoolLink = std::weak_ptr<BufferPool>;

/// Owns a buffer, and leaves it to its pool at the end if that still exists.
class PooledBuffer {
 public:
  PooledBuffer() = default;
  PooledBuffer(PoolLink pool, const char* label, Buffer buffer)
      : pool_(std::move(pool)), label_(label), buffer_(std::move(buffer)) {}
  PooledBuffer(PooledBuffer&&) = default;
  PooledBuffer& operator=(PooledBuffer&& other) noexcept {
    std::swap(pool_, other.pool_);
    std::swap(label_, other.label_);
    std::swap(buffer_, other.buffer_);
    return *this;
  }
  ~PooledBuffer() {
    if (const auto pool = pool_.lock()) pool->keep(label_, std::move(buffer_));
  }

  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return buffer_.data<T>();
  }

 private:
  PoolLink pool_;
  const char* label_ = nullptr;
  Buffer buffer_;
};

/// At least `bytes` uninitialized bytes: an idle buffer of the pool, or else a new one. It needs
/// core/allocate.hpp where it is used.
template <class Exec>
PooledBuffer borrow(const PoolLink& link, const char* label, const Exec& exec, Index bytes) {
  const auto pool = link.lock();
  Buffer buffer = pool ? pool->take(label) : Buffer();
  // Spare room lets a need that grows slowly allocate seldom.
  const bool grows = buffer.bytes() > 0 && buffer.bytes() < bytes;
  reserve(buffer, label, exec, grows ? saturating_sum(bytes, bytes / 8) : bytes);
  return {link, label, std::move(buffer)};
}

}  // namespace longstride::detail
