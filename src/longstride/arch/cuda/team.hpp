#pragma once

// The Team of arch/teams.hpp on CUDA devices of compute capability 7.0 or later.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#include <longstride/arch/cuda/architectures.hpp>
#include <longstride/arch/launch.hpp>
#include <longstride/base/message.hpp>
#include <longstride/errors.hpp>

namespace longstride::arch {

// Kernels are compiled for both sides, so these need a host body too. It never runs.
#ifdef __CUDA_ARCH__
#define LONGSTRIDE_DEVICE_ONLY(...) __VA_ARGS__
#else
#define LONGSTRIDE_DEVICE_ONLY(...) __builtin_trap();
#endif
// clang-format off
#if __CUDA_ARCH__ >= 900
#define LONGSTRIDE_MULTIPLY_DOUBLES \
  "@p mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
#else
#define LONGSTRIDE_MULTIPLY_DOUBLES \
  "@p mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};" \
  "@p mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
#endif
// clang-format on
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

// compute-sanitizer's racecheck takes relaxed atomic loads and stores in scratch memory for plain
// ones. A build for it uses the slower read-modify-write atomics, which it recognizes.
#ifdef LONGSTRIDE_RACECHECK
inline constexpr bool is_racechecked = true;
#else
inline constexpr bool is_racechecked = false;
#endif

class CudaTeam : public BasicTeam<32> {
  static constexpr CudaArchitecture architecture = cuda_architecture(KOKKOS_IMPL_ARCH_NVIDIA_GPU);
  static_assert(architecture.capability >= 70, "Longstride needs compute capability 7.0 or later");
#ifdef LONGSTRIDE_NO_OPTIONAL_TRAITS
  static constexpr bool uses_traits = false;
#else
  static constexpr bool uses_traits = true;
#endif

 public:
  using Exec = Kokkos::Cuda;

  static constexpr bool has_fast_double = uses_traits && architecture.has_fast_double;
  static constexpr bool has_double_mma = uses_traits && architecture.has_double_mma();
  static constexpr bool has_half_mma = uses_traits && architecture.has_half_mma();
  static constexpr bool copies_async = uses_traits && architecture.copies_async();
  /// A team that has started keeps running, whatever the others do.
  static constexpr bool may_wait = uses_traits;
  static constexpr bool reduces_warps = uses_traits && architecture.capability >= 80;

  static constexpr ProcessorLimits limits = architecture.limits;
  static constexpr int largest_team = 1024;
  /// Kokkos counts a league in `int`.
  static constexpr Index largest_league(int) { return Index{1} << 30; }
  /// Kokkos 4.7 refuses more, and 5.2 keeps its opt-in in a static that translation units share.
  static constexpr int largest_scratch(int threads) {
    return 48 * 1024 - scratch_overhead(threads);
  }

  static int device(const Exec& exec) { return exec.cuda_device(); }
  static Index cache_bytes(const Exec& exec) { return exec.cuda_device_prop().l2CacheSize; }
  static Index processors(const Exec& exec) { return exec.cuda_device_prop().multiProcessorCount; }
  static std::string device_name(const Exec& exec) { return exec.cuda_device_prop().name; }

  static std::string driver(const Exec&) {
    int version = 0;
    cudaDriverGetVersion(&version);
    return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
  }

  static Index free_memory(const Exec& exec) {
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    const bool known = cudaSetDevice(exec.cuda_device()) == cudaSuccess &&
                       cudaMemGetInfo(&free_bytes, &total_bytes) == cudaSuccess;
    return known ? static_cast<Index>(free_bytes) : detail::largest_index;
  }

  /// Registers are limited so that as many teams fit together as threads and scratch allow.
  template <class Kernel>
  static void launch(const char* label, const Exec& exec, Index first_team, int teams,
                     const Kernel& kernel) {
    constexpr int resident = resident_teams<Kernel>(limits);
    const cudaDeviceProp& found = exec.cuda_device_prop();
    const ProcessorLimits actual{static_cast<int>(found.sharedMemPerMultiprocessor),
                                 found.maxThreadsPerMultiProcessor};
    // Kokkos would throw too, but leak a slot each time, and hang once it has none left.
    if (resident_teams<Kernel>(actual) < resident) refuse_smaller_device(label, found);
    launch_policy<CudaTeam, Kokkos::LaunchBounds<Kernel::threads, resident>>(
        label, exec, first_team, teams, 1, kernel);
  }

  template <class Member>
  LONGSTRIDE_INLINE CudaTeam(const Member& member, Index rank, void* scratch)
      : BasicTeam(rank, member.team_rank()) {
    LONGSTRIDE_DEVICE_ONLY(scratch_ =
                               static_cast<std::uint32_t>(__cvta_generic_to_shared(scratch));)
  }

  // clang-format off
  /// The compiler uses shared-memory instructions only for addresses within a __shared__ array.
  template <class T>
  LONGSTRIDE_INLINE T* scratch() const {
    LONGSTRIDE_DEVICE_ONLY(
        extern __shared__ detail::Chunk all_scratch[];
        const auto start = static_cast<std::uint32_t>(__cvta_generic_to_shared(all_scratch));
        return reinterpret_cast<T*>(reinterpret_cast<char*>(all_scratch) + (scratch_ - start));)
  }

  LONGSTRIDE_INLINE void barrier() const { LONGSTRIDE_DEVICE_ONLY(__syncthreads();) }
  LONGSTRIDE_INLINE void warp_barrier() const { LONGSTRIDE_DEVICE_ONLY(__syncwarp();) }
  LONGSTRIDE_INLINE void pause() const { LONGSTRIDE_DEVICE_ONLY(asm volatile("nanosleep.u32 100;");) }

  LONGSTRIDE_INLINE Mask ballot(bool vote) const {
    LONGSTRIDE_DEVICE_ONLY(return __ballot_sync(all_lanes, vote);)
  }

  LONGSTRIDE_INLINE std::uint32_t greatest_in_warp(std::uint32_t word) const {
    LONGSTRIDE_DEVICE_ONLY(asm volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(word));)
    return word;
  }

  template <class T>
  LONGSTRIDE_INLINE T shuffle(const T& value, int from_lane) const {
    auto words = detail::bit_cast<WordsOf<T>>(value);
    LONGSTRIDE_UNROLL
    for (auto& word : words.word) {
      LONGSTRIDE_DEVICE_ONLY(word = __shfl_sync(all_lanes, word, from_lane);)
    }
    return detail::bit_cast<T>(words);
  }

  /// Two products of Fragments that share B. `c` holds the top one's results, then the bottom's.
  /// The whole warp may leave them out, without a branch.
  LONGSTRIDE_INLINE void double_mma(double (&c)[4], double a_top, double a_bottom, double b,
                                      bool wanted = true) const {
    LONGSTRIDE_DEVICE_ONLY(asm volatile(
        "{.reg .pred p; setp.ne.s32 p, %7, 0;" LONGSTRIDE_MULTIPLY_DOUBLES "}"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a_top), "d"(a_bottom), "d"(b), "r"(int{wanted}));)
  }

  /// Reads four 8 x 8 blocks of 16-bit numbers from scratch. Lane l names line l % 8 of block l / 8,
  /// and gets elements 2 k and 2 k + 1 of line `group` of each block, or of its transpose.
  LONGSTRIDE_INLINE void load_half_fragments(std::uint32_t (&pairs)[4], const std::uint16_t* line,
                                     bool transposed) const {
    LONGSTRIDE_DEVICE_ONLY(asm volatile(
        "{.reg .pred p; setp.ne.s32 p, %5, 0;"
        "@p ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
        "@!p ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];}"
        : "=r"(pairs[0]), "=r"(pairs[1]), "=r"(pairs[2]), "=r"(pairs[3])
        : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(line))), "r"(int{transposed})
        : "memory");)
  }

  /// Two steps of double_mma, with a pair of neighbouring steps of k in place of each double.
  template <bool IsBrainFloat>
  LONGSTRIDE_INLINE void half_mma(float (&c)[4], const std::uint32_t (&a)[4],
                                             std::uint32_t b_first, std::uint32_t b_second) const {
    if constexpr (IsBrainFloat) {
      LONGSTRIDE_DEVICE_ONLY(asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_first), "r"(b_second));)
    } else {
      LONGSTRIDE_DEVICE_ONLY(asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_first), "r"(b_second));)
    }
  }

  LONGSTRIDE_INLINE static void prefetch(const void* address) {
    LONGSTRIDE_DEVICE_ONLY(asm volatile("prefetch.global.L2 [%0];" :: "l"(address));)
  }

  /// Starts a copy into scratch, if it is `wanted`. If it is not `present`, it writes zeros and
  /// reads nothing.
  template <class T>
  LONGSTRIDE_INLINE void copy_async(T* to, const T* from, bool present, bool wanted = true) const {
    constexpr int bytes = alignof(T);
    LONGSTRIDE_UNROLL
    for (int done = 0; done < static_cast<int>(sizeof(T)); done += bytes) {
      // Only 16 bytes can pass by the first cache, which scratch memory leaves small.
      LONGSTRIDE_DEVICE_ONLY(
          const auto place = static_cast<std::uint32_t>(__cvta_generic_to_shared(to)) + done;
          const char* source = reinterpret_cast<const char*>(from) + done;
          if constexpr (bytes == 16) {
            asm volatile(
                "{.reg .pred p; setp.ne.s32 p, %3, 0; @p cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;}"
                :: "r"(place), "l"(source), "r"(present ? 16 : 0), "r"(int{wanted}) : "memory");
          } else {
            asm volatile(
                "{.reg .pred p; setp.ne.s32 p, %3, 0; @p cp.async.ca.shared.global.L2::128B [%0], [%1], %4, %2;}"
                :: "r"(place), "l"(source), "r"(present ? bytes : 0), "r"(int{wanted}), "n"(bytes) : "memory");
          })
    }
  }

  LONGSTRIDE_INLINE void commit_copies() const {
    LONGSTRIDE_DEVICE_ONLY(asm volatile("cp.async.commit_group;" ::: "memory");)
  }

  /// Waits until at most Pending of this thread's committed groups are unfinished.
  template <int Pending>
  LONGSTRIDE_INLINE void wait_for_copies() const {
    LONGSTRIDE_DEVICE_ONLY(asm volatile("cp.async.wait_group %0;" :: "n"(Pending) : "memory");)
  }

  /// Reads scratch memory that other threads are changing with atomics.
  template <class Word>
  LONGSTRIDE_INLINE Word peek(const Word* word) const {
    return is_racechecked ? add(const_cast<Word*>(word), Word{0})
                          : *static_cast<const volatile Word*>(word);
  }

  // Kokkos' atomics test at run time which memory they are given; these know.
  template <class Word>
  LONGSTRIDE_INLINE Word add(Word* sum, Word term) const { LONGSTRIDE_DEVICE_ONLY(return atomicAdd(sum, term);) }

  LONGSTRIDE_INLINE std::uint32_t set_bits(std::uint32_t* word, std::uint32_t bits) const {
    LONGSTRIDE_DEVICE_ONLY(return atomicOr(word, bits);)
  }

  LONGSTRIDE_INLINE std::uint32_t minimize(std::uint32_t* word, std::uint32_t value) const {
    LONGSTRIDE_DEVICE_ONLY(return atomicMin(word, value);)
  }

  template <class Word>
  LONGSTRIDE_INLINE Word compare_and_swap(Word* word, Word expected, Word desired) const {
    LONGSTRIDE_DEVICE_ONLY(return atomicCAS(word, expected, desired);)
  }

  /// A store that every team sees. Each 4- or 8-byte scalar in it arrives whole, and is its own
  /// ready flag, so nothing else needs ordering. T is aligned to its size.
  template <class T>
  LONGSTRIDE_INLINE void publish(T* to, const T& value) const {
    if constexpr (is_racechecked) {
      [[maybe_unused]] const auto words = detail::bit_cast<WholeWords<T>>(value);
      for (std::size_t i = 0; i < sizeof(T) / sizeof(WholeWord<T>); ++i) {
        LONGSTRIDE_DEVICE_ONLY(atomicExch(reinterpret_cast<WholeWord<T>*>(to) + i, words.word[i]);)
      }
    } else if constexpr (sizeof(T) == 4) {
      LONGSTRIDE_DEVICE_ONLY(asm volatile("st.relaxed.gpu.b32 [%0], %1;"
                                          :: "l"(to), "r"(detail::bit_cast<std::uint32_t>(value)) : "memory");)
    } else if constexpr (sizeof(T) == 8) {
      LONGSTRIDE_DEVICE_ONLY(asm volatile("st.relaxed.gpu.b64 [%0], %1;"
                                          :: "l"(to), "l"(detail::bit_cast<std::uint64_t>(value)) : "memory");)
    } else {
      [[maybe_unused]] const auto halves = detail::bit_cast<Halves>(value);
      LONGSTRIDE_DEVICE_ONLY(asm volatile("st.relaxed.gpu.v2.b64 [%0], {%1,%2};"
                                          :: "l"(to), "l"(halves.low), "l"(halves.high) : "memory");)
    }
  }

  template <class T>
  LONGSTRIDE_INLINE T poll(const T* from) const {
    if constexpr (is_racechecked) {
      WholeWords<T> words{};
      for (auto& word : words.word) {
        LONGSTRIDE_DEVICE_ONLY(word = atomicCAS(
            reinterpret_cast<WholeWord<T>*>(const_cast<T*>(from)) + (&word - words.word), 0, 0);)
      }
      return detail::bit_cast<T>(words);
    } else if constexpr (sizeof(T) == 4) {
      std::uint32_t bits = 0;
      LONGSTRIDE_DEVICE_ONLY(asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(bits) : "l"(from) : "memory");)
      return detail::bit_cast<T>(bits);
    } else if constexpr (sizeof(T) == 8) {
      std::uint64_t bits = 0;
      LONGSTRIDE_DEVICE_ONLY(asm volatile("ld.relaxed.gpu.b64 %0, [%1];" : "=l"(bits) : "l"(from) : "memory");)
      return detail::bit_cast<T>(bits);
    } else {
      Halves halves{};
      LONGSTRIDE_DEVICE_ONLY(asm volatile("ld.relaxed.gpu.v2.b64 {%0,%1}, [%2];"
                                          : "=l"(halves.low), "=l"(halves.high) : "l"(from) : "memory");)
      return detail::bit_cast<T>(halves);
    }
  }
  // clang-format on

 private:
  [[noreturn]] static void refuse_smaller_device(const char* label, const cudaDeviceProp& found) {
    const int built = architecture.capability;
    throw Error(detail::concatenate(
        label, ": this kernel was built for compute capability ", built / 10, ".", built % 10,
        " and does not fit the processors of the ", found.name, ", which has ", found.major, ".",
        found.minor, "; build Kokkos and Longstride for that architecture"));
  }

  template <class T>
  using WholeWord = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  template <class T>
  using WholeWords = WordsOf<T, WholeWord<T>>;
  struct Halves {
    std::uint64_t low;
    std::uint64_t high;
  };

  std::uint32_t scratch_ = 0;
};

using DeviceTeam = CudaTeam;

#pragma GCC diagnostic pop
#undef LONGSTRIDE_DEVICE_ONLY
#undef LONGSTRIDE_MULTIPLY_DOUBLES

}  // namespace longstride::arch
