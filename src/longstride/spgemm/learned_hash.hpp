#pragma once

#include <atomic>
#include <cstdint>

namespace longstride::detail::spgemm {

/// The hash of a product's pattern, which a const call may be the first to find. All find the same.
class LearnedHash {
 public:
  [[nodiscard]] bool is_known() const { return load() != 0; }
  [[nodiscard]] bool is(std::uint64_t hash) const { return load() == (hash | 1); }
  void learn(std::uint64_t hash) const { std::atomic_ref(bits_).store(hash | 1); }

 private:
  [[nodiscard]] std::uint64_t load() const { return std::atomic_ref(bits_).load(); }

  mutable std::uint64_t bits_ = 0;
};

}  // namespace longstride::detail::spgemm
