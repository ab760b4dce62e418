#pragma once

// Vector instructions of the host. Only for files that are compiled without Kokkos.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <utility>

#include <longstride/arch/host/instruction_set.hpp>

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

/// A function of its own has all the registers, whatever its caller keeps in them.
template <InstructionSet Set, class Kernel, class... Arguments>
void run_apart(const Arguments&... arguments) {
#ifdef __x86_64__
  if constexpr (Set == InstructionSet::avx512) run_avx512<Kernel>(arguments...);
  if constexpr (Set == InstructionSet::avx2) run_avx2<Kernel>(arguments...);
#endif
  if constexpr (Set == InstructionSet::generic) run_generic<Kernel>(arguments...);
}

template <class Kernel, class... Arguments>
void run_with([[maybe_unused]] InstructionSet set, const Arguments&... arguments) {
#ifdef __x86_64__
  if (set == InstructionSet::avx512) return run_avx512<Kernel>(arguments...);
  if (set == InstructionSet::avx2) return run_avx2<Kernel>(arguments...);
#endif
  run_generic<Kernel>(arguments...);
}

/// Transposes a square of words whose lines have 16 bytes. Each round interleaves the first half of
/// the lines with the second.
template <int WordBytes>
inline void transpose_square(std::byte* to, std::ptrdiff_t to_stride, const std::byte* from,
                             std::ptrdiff_t from_stride) {
  constexpr int lanes = 16 / WordBytes;
  constexpr int rounds = std::countr_zero(unsigned{lanes});
  using Word =
      std::tuple_element_t<std::countr_zero(unsigned{WordBytes}),
                           std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;
  using Line = Vector<Word, 16>;
  Line lines[lanes];
#pragma GCC unroll 16
  for (int i = 0; i < lanes; ++i) std::memcpy(&lines[i], from + i * from_stride, 16);
#pragma GCC unroll 4
  for (int round = 0; round < rounds; ++round) {
    Line mixed[lanes];
#pragma GCC unroll 8
    for (int i = 0; i < lanes; i += 2) {
      [&]<int... L>(std::integer_sequence<int, L...>) {
        const Line a = lines[i / 2];
        const Line b = lines[(i + lanes) / 2];
        mixed[i] = Line{(L % 2 == 0 ? a[L / 2] : b[L / 2])...};
        mixed[i + 1] = Line{(L % 2 == 0 ? a[(lanes + L) / 2] : b[(lanes + L) / 2])...};
      }(std::make_integer_sequence<int, lanes>());
    }
#pragma GCC unroll 16
    for (int i = 0; i < lanes; ++i) lines[i] = mixed[i];
  }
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
