#pragma once

// Parts of the host's vectors: their first lanes, and lanes in another order. Vectors go by
// reference, because their calling convention depends on the instruction set.

#include <cstdint>
#include <cstring>
#include <utility>

#include <longstride/arch/host/vectors.hpp>
#include <longstride/base/compiler.hpp>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace longstride::arch {

/// Moves the first `count` lanes of a vector, at least one, and touches no memory beyond them. A
/// load clears the other lanes.
template <class Real, InstructionSet Set>
class FirstLanes {
  using Lanes = Vector<Real, vector_bytes(Set)>;
  static constexpr int lanes = sizeof(Lanes) / sizeof(Real);

 public:
  explicit FirstLanes(int count) : count_(count) {}

  LONGSTRIDE_INLINE void load(Lanes& to, const std::byte* from) const {
    if (count_ == lanes) return static_cast<void>(std::memcpy(&to, from, sizeof(to)));
    const auto* values = reinterpret_cast<const Real*>(from);
    Lanes some{};
    for (int i = 0; i < lanes - 1; ++i) some[i] = i < count_ ? values[i] : 0;
    to = some;
  }

  LONGSTRIDE_INLINE void store(std::byte* to, const Lanes& from) const {
    const Lanes all = from;
    if (count_ == lanes) return static_cast<void>(std::memcpy(to, &all, sizeof(all)));
    for (int i = 0; i < lanes - 1; ++i) {
      if (i < count_) reinterpret_cast<Real*>(to)[i] = all[i];
    }
  }

 private:
  int count_;
};

#ifdef __x86_64__
template <class Real>
class FirstLanes<Real, InstructionSet::avx2> {
  using Lanes = Vector<Real, 32>;

 public:
  explicit FirstLanes(int count) : words_(count * static_cast<int>(sizeof(Real) / 4)) {}

  [[gnu::target("avx2")]] void load(Lanes& to, const std::byte* from) const {
    to = reinterpret_cast<Lanes>(_mm256_maskload_ps(reinterpret_cast<const float*>(from), mask()));
  }

  /// Some processors take tens of cycles for a masked store.
  [[gnu::target("avx2")]] void store(std::byte* to, const Lanes& from) const {
    auto* words = reinterpret_cast<float*>(to);
    if (words_ == 8) return _mm256_storeu_ps(words, reinterpret_cast<__m256>(from));
    _mm256_maskstore_ps(words, mask(), reinterpret_cast<__m256>(from));
  }

 private:
  [[nodiscard, gnu::target("avx2")]] __m256i mask() const {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(words_), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }

  int words_;
};

template <class Real>
class FirstLanes<Real, InstructionSet::avx512> {
  using Lanes = Vector<Real, 64>;

 public:
  explicit FirstLanes(int count)
      : mask_(static_cast<__mmask16>((1U << count * (sizeof(Real) / 4)) - 1)) {}

  [[gnu::target("avx512f")]] void load(Lanes& to, const std::byte* from) const {
    to = reinterpret_cast<Lanes>(_mm512_maskz_loadu_ps(mask_, from));
  }

  [[gnu::target("avx512f")]] void store(std::byte* to, const Lanes& from) const {
    _mm512_mask_storeu_ps(to, mask_, reinterpret_cast<__m512>(from));
  }

 private:
  __mmask16 mask_;
};
#endif

template <class Lanes>
LONGSTRIDE_INLINE void load_lanes(Lanes& to, const std::byte* from) {
  Lanes loaded;
  std::memcpy(&loaded, from, sizeof(loaded));
  to = loaded;
}

template <class Lanes>
LONGSTRIDE_INLINE void store_lanes(std::byte* to, const Lanes& from) {
  const Lanes stored = from;
  std::memcpy(to, &stored, sizeof(stored));
}

template <class Lanes, class Narrow, int... Lane>
LONGSTRIDE_INLINE void widen_each(Lanes& to, const Narrow& from,
                                  std::integer_sequence<int, Lane...>) {
  to = Lanes{from[Lane]...};
}

/// Converts as many lanes as `to` has.
template <class Lanes, class Narrow>
LONGSTRIDE_INLINE void widen_first_lanes(Lanes& to, const Narrow& from) {
  widen_each(to, from, std::make_integer_sequence<int, sizeof(to) / sizeof(to[0])>());
}

constexpr int neighbouring_lane(int lane, int) { return lane ^ 1; }

template <int Which>
constexpr int lane_of_pair(int lane, int) {
  return lane / 2 * 2 + Which;
}

/// Exchanges each even lane with the next.
template <class Lanes>
LONGSTRIDE_INLINE void swap_pairs(Lanes& to, const Lanes& from) {
  shuffle<neighbouring_lane>(to, from, from);
}

/// Both lanes of each pair become the first one of `firsts`, and in `seconds` its second one.
template <class Lanes>
LONGSTRIDE_INLINE void spread_pairs(Lanes& firsts, Lanes& seconds) {
  shuffle<lane_of_pair<1>>(seconds, firsts, firsts);
  shuffle<lane_of_pair<0>>(firsts, firsts, firsts);
}

template <int Group, int Which>
constexpr int every_other_lane(int lane, int) {
  return (lane / Group * 2 + Which) * Group + lane % Group;
}

/// Adds up the elements of each vector, which are Group lanes. The totals take the place of the
/// first elements, from the first vector on.
template <int Group, class Lanes, int Count>
LONGSTRIDE_INLINE void sum_each(Lanes (&vectors)[Count]) {
  constexpr int elements = sizeof(Lanes) / sizeof(vectors[0][0]) / Group;
#pragma GCC unroll 4
  for (int added = 1; added < elements; added *= 2) {
#pragma GCC unroll 4
    for (int i = 0; i < Count; i += 2) {
      Lanes even;
      Lanes odd;
      shuffle<every_other_lane<Group, 0>>(even, vectors[i], vectors[i + 1]);
      shuffle<every_other_lane<Group, 1>>(odd, vectors[i], vectors[i + 1]);
      vectors[i / 2] = even + odd;
    }
  }
}

/// Brings a line into the first-level cache. The address need not be valid.
template <int Locality = 3>
LONGSTRIDE_INLINE void prefetch(const std::byte* address, std::ptrdiff_t offset) {
  const auto sum = reinterpret_cast<std::uintptr_t>(address) + static_cast<std::uintptr_t>(offset);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(sum), 0, Locality);
}

/// The same for the second level, which can wait for more lines at once.
LONGSTRIDE_INLINE void prefetch_far(const std::byte* address, std::ptrdiff_t offset) {
  prefetch<2>(address, offset);
}

}  // namespace longstride::arch
