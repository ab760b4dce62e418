#pragma once

#include <cstdint>

#include <longstride/arch/bits.hpp>
#include <longstride/base/scalar.hpp>

namespace longstride::detail::triangular {

inline constexpr int largest_pack_bytes = 16;

/// Neighbouring columns of one unknown, which move in one instruction. A value is its own ready
/// flag: until it is solved, each real part is the NaN whose bits are all ones.
template <class Scalar, int Count>
struct alignas(Count * sizeof(Scalar)) Pack {
  Scalar value[Count];

  LONGSTRIDE_INLINE static Pack unsolved() {
    Words words;
    LONGSTRIDE_UNROLL
    for (auto& word : words.word) word = all_ones;
    return detail::bit_cast<Pack>(words);
  }

  [[nodiscard]] LONGSTRIDE_INLINE bool is_solved() const {
    const auto words = detail::bit_cast<Words>(*this);
    bool solved = true;
    LONGSTRIDE_UNROLL
    for (int w = words_per_real - 1; w < word_count; w += words_per_real) {
      solved &= words.word[w] != all_ones;
    }
    return solved;
  }

  /// Turns a NaN from the data that would read as unsolved into another NaN.
  [[nodiscard]] LONGSTRIDE_INLINE Pack marked_solved() const {
    auto words = detail::bit_cast<Words>(*this);
    LONGSTRIDE_UNROLL
    for (int w = words_per_real - 1; w < word_count; w += words_per_real) {
      words.word[w] = smaller(words.word[w], all_ones - 1);
    }
    return detail::bit_cast<Pack>(words);
  }

  LONGSTRIDE_INLINE Pack& operator+=(const Pack& other) {
    LONGSTRIDE_UNROLL
    for (int c = 0; c < Count; ++c) value[c] += other.value[c];
    return *this;
  }

 private:
  // Only the word with the sign and the exponent is tested.
  static constexpr std::uint32_t all_ones = 0xffffffffU;
  static constexpr int words_per_real = static_cast<int>(sizeof(RealOf<Scalar>)) / 4;
  static constexpr int word_count = Count * static_cast<int>(sizeof(Scalar)) / 4;
  struct Words {
    std::uint32_t word[word_count];
  };
};

}  // namespace longstride::detail::triangular
