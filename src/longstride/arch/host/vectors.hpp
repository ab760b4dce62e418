#pragma once

// Vector instructions of the host. Only for files that are compiled without Kokkos.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <utility>

#include <longstride/arch/host/instruction_set.hpp>
#include <longstride/base/compiler.hpp>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace longstride::arch {

template <class T, int Bytes>
using Vector [[gnu::vector_size(Bytes)]] = T;

/// Calls Kernel::run<Set>(arguments...), compiled for Set with everything it calls inlined.
template <class Kernel, class... Arguments>
[[gnu::noinline, gnu::flatten]] void run_generic(const Arguments&... arguments) {
  Kernel::template run<InstructionSet::generic>(arguments...);
}

#ifdef __x86_64__
template <class Kernel, class... Arguments>
[[gnu::noinline, gnu::flatten, gnu::target("avx2,fma")]] void run_avx2(
    const Arguments&... arguments) {
  Kernel::template run<InstructionSet::avx2>(arguments...);
}

template <class Kernel, class... Arguments>
[[gnu::noinline, gnu::flatten, gnu::target("avx512f,avx512dq,avx512vl,fma")]] void run_avx512(
    const Arguments&... arguments) {
  Kernel::template run<InstructionSet::avx512>(arguments...);
}
#endif

/// The one of these functions that is compiled for Set.
template <InstructionSet Set, class Kernel, class... Arguments>
constexpr auto compiled_for() {
#ifdef __x86_64__
  if constexpr (Set == InstructionSet::avx512) {
    return &run_avx512<Kernel, Arguments...>;
  } else if constexpr (Set == InstructionSet::avx2) {
    return &run_avx2<Kernel, Arguments...>;
  } else
#endif
    return &run_generic<Kernel, Arguments...>;
}

/// Returns body.operator()<Set>() for a set that is known only at run time.
template <class Body>
decltype(auto) with_instruction_set([[maybe_unused]] InstructionSet set, const Body& body) {
#ifdef __x86_64__
  if (set == InstructionSet::avx512) return body.template operator()<InstructionSet::avx512>();
  if (set == InstructionSet::avx2) return body.template operator()<InstructionSet::avx2>();
#endif
  return body.template operator()<InstructionSet::generic>();
}

template <class Kernel, class... Arguments>
void run_with([[maybe_unused]] InstructionSet set, const Arguments&... arguments) {
#ifdef __x86_64__
  if (set == InstructionSet::avx512) return run_avx512<Kernel>(arguments...);
  if (set == InstructionSet::avx2) return run_avx2<Kernel>(arguments...);
#endif
  run_generic<Kernel>(arguments...);
}

template <int Bytes>
using Unsigned =
    std::tuple_element_t<std::countr_zero(unsigned{Bytes}),
                         std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;

template <auto Source, class Lanes, int... Lane>
LONGSTRIDE_INLINE void shuffle_each(Lanes& to, const Lanes& a, const Lanes& b,
                                    std::integer_sequence<int, Lane...>) {
#ifdef __clang__
  to = __builtin_shufflevector(a, b, Source(Lane, sizeof...(Lane))...);
#else
  using Word = Unsigned<sizeof(a[0])>;
  to = __builtin_shuffle(a, b, Vector<Word, sizeof(a)>{Word{Source(Lane, sizeof...(Lane))}...});
#endif
}

/// Each lane becomes lane Source(lane, lanes) of `a` followed by `b`.
template <auto Source, class Lanes>
LONGSTRIDE_INLINE void shuffle(Lanes& to, const Lanes& a, const Lanes& b) {
  shuffle_each<Source>(to, a, b, std::make_integer_sequence<int, sizeof(a) / sizeof(a[0])>());
}

template <int Group, int Half>
constexpr int interleaved_lane(int lane, int lanes) {
  return lane / Group % 2 * lanes + Half * lanes / 2 + lane / (2 * Group) * Group + lane % Group;
}

/// Transposes a square whose elements are Group lanes. Each round interleaves the first half of the
/// lines with the second.
template <int Group, class Lanes, int Side>
LONGSTRIDE_INLINE void transpose_lines(Lanes (&lines)[Side]) {
#pragma GCC unroll 4
  for (int round = 1; round < Side; round *= 2) {
    Lanes mixed[Side];
#pragma GCC unroll 8
    for (int i = 0; i < Side / 2; ++i) {
      shuffle<interleaved_lane<Group, 0>>(mixed[2 * i], lines[i], lines[i + Side / 2]);
      shuffle<interleaved_lane<Group, 1>>(mixed[2 * i + 1], lines[i], lines[i + Side / 2]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < Side; ++i) lines[i] = mixed[i];
  }
}

/// Transposes a square of words whose lines have 16 bytes.
template <int WordBytes>
inline void transpose_square(std::byte* to, std::ptrdiff_t to_stride, const std::byte* from,
                             const std::int64_t (&from_lines)[16 / WordBytes]) {
  constexpr int lanes = 16 / WordBytes;
  Vector<Unsigned<WordBytes>, 16> lines[lanes];
#pragma GCC unroll 16
  for (int i = 0; i < lanes; ++i) std::memcpy(&lines[i], from + from_lines[i], 16);
  transpose_lines<1>(lines);
#pragma GCC unroll 16
  for (int i = 0; i < lanes; ++i) std::memcpy(to + i * to_stride, &lines[i], 16);
}

inline constexpr std::size_t cache_line = 64;

/// Like memcpy, but whole cache lines bypass the cache, which saves reading them first.
/// finish_streaming() must follow before another thread reads them.
inline void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
#ifdef __x86_64__
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(to) % cache_line;
  if (bytes >= head + cache_line) {
    if (head > 0) std::memcpy(to, from, head);
    std::size_t done = head;
    for (; bytes - done >= cache_line; done += cache_line) {
      for (std::size_t part = 0; part < cache_line; part += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + done + part),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done + part)));
      }
    }
    if (done < bytes) std::memcpy(to + done, from + done, bytes - done);
    return;
  }
#endif
  std::memcpy(to, from, bytes);
}

inline void finish_streaming() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

}  // namespace longstride::arch
