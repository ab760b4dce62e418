#pragma once

// The Team interface of arch/teams.hpp on CUDA devices of compute capability 8.0 or later.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <longstride/arch/bits.hpp>
#include <longstride/arch/teams.hpp>
#include <longstride/core/geometry.hpp>

namespace longstride::arch {

/// What launches kernels written for warps on Exec, if anything does.
template <class Exec>
struct TeamsFor {
  using type = void;
};

#if defined(KOKKOS_ENABLE_CUDA) &&                                   \
    !(defined(KOKKOS_ARCH_KEPLER) || defined(KOKKOS_ARCH_MAXWELL) || \
      defined(KOKKOS_ARCH_PASCAL) || defined(KOKKOS_ARCH_VOLTA) || defined(KOKKOS_ARCH_TURING75))

// Kernels are compiled for both sides, so these need a host body too. It never runs.
#ifdef __CUDA_ARCH__
#define LONGSTRIDE_DEVICE_ONLY(...) __VA_ARGS__
#else
#define LONGSTRIDE_DEVICE_ONLY(...) __builtin_trap();
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

// compute-sanitizer's racecheck takes relaxed atomic loads and stores in scratch memory for plain
// ones. A build for it uses the slower read-modify-write atomics, which it recognizes.
#ifdef LONGSTRIDE_RACECHECK
inline constexpr bool is_racechecked = true;
#else
inline constexpr bool is_racechecked = false;
#endif

class CudaTeam {
 public:
  LONGSTRIDE_INLINE CudaTeam(Index rank, int thread, std::uint32_t scratch)
      : rank_(rank), thread_(thread), scratch_(scratch) {}

  LONGSTRIDE_INLINE Index rank() const { return rank_; }
  LONGSTRIDE_INLINE int thread() const { return thread_; }
  LONGSTRIDE_INLINE int lane() const { return thread_ & (detail::warp_size - 1); }
  LONGSTRIDE_INLINE int warp() const { return thread_ >> 5; }

  // clang-format off
  /// The compiler uses shared-memory instructions only for addresses within a __shared__ array.
  template <class T>
  LONGSTRIDE_INLINE T* scratch() const {
    LONGSTRIDE_DEVICE_ONLY(
        extern __shared__ Chunk all_scratch[];
        const auto start = static_cast<std::uint32_t>(__cvta_generic_to_shared(all_scratch));
        return reinterpret_cast<T*>(reinterpret_cast<char*>(all_scratch) + (scratch_ - start));)
  }

  LONGSTRIDE_INLINE void barrier() const { LONGSTRIDE_DEVICE_ONLY(__syncthreads();) }
  LONGSTRIDE_INLINE void warp_barrier() const { LONGSTRIDE_DEVICE_ONLY(__syncwarp();) }
  LONGSTRIDE_INLINE void pause() const { LONGSTRIDE_DEVICE_ONLY(__nanosleep(100);) }

  LONGSTRIDE_INLINE std::uint32_t ballot(bool vote) const {
    LONGSTRIDE_DEVICE_ONLY(return __ballot_sync(detail::whole_warp, vote);)
  }

  template <class T>
  LONGSTRIDE_INLINE T shuffle(const T& value, int from_lane) const {
    auto words = bit_cast<Words<sizeof(T) / 4>>(value);
    LONGSTRIDE_UNROLL
    for (auto& word : words.word) {
      LONGSTRIDE_DEVICE_ONLY(word = __shfl_sync(detail::whole_warp, word, from_lane);)
    }
    return bit_cast<T>(words);
  }

  /// With g = lane / 4 and t = lane % 4, a lane gives A(g, t), A(g + 8, t) and B(t, g), and holds
  /// C(g, 2t), C(g, 2t + 1), C(g + 8, 2t) and C(g + 8, 2t + 1).
  LONGSTRIDE_INLINE void multiply_add(double (&c)[4], double a_top, double a_bottom, double b) const {
#if __CUDA_ARCH__ >= 900
    asm volatile(
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3]) : "d"(a_top), "d"(a_bottom), "d"(b));
#else
    LONGSTRIDE_DEVICE_ONLY(asm volatile(
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3]) : "d"(a_top), "d"(a_bottom), "d"(b));)
#endif
  }

  /// Starts a copy into scratch. If `present` is false, it writes zeros and reads nothing.
  template <class T>
  LONGSTRIDE_INLINE void copy_async(T* to, const T* from, bool present) const {
    constexpr int bytes = alignof(T);
    LONGSTRIDE_UNROLL
    for (int done = 0; done < static_cast<int>(sizeof(T)); done += bytes) {
      LONGSTRIDE_DEVICE_ONLY(asm volatile(
          "cp.async.ca.shared.global.L2::128B [%0], [%1], %2, %3;"
          :: "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(to)) + done),
             "l"(reinterpret_cast<const char*>(from) + done), "n"(bytes), "r"(present ? bytes : 0)
          : "memory");)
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
  LONGSTRIDE_INLINE std::uint32_t peek(const std::uint32_t* word) const {
    return is_racechecked ? set_bits(const_cast<std::uint32_t*>(word), 0)
                          : *static_cast<const volatile std::uint32_t*>(word);
  }

  // Kokkos' atomics test at run time which memory they are given; these know.
  template <class T>
  LONGSTRIDE_INLINE T add(T* sum, T term) const { LONGSTRIDE_DEVICE_ONLY(return atomicAdd(sum, term);) }

  LONGSTRIDE_INLINE std::uint32_t set_bits(std::uint32_t* word, std::uint32_t bits) const {
    LONGSTRIDE_DEVICE_ONLY(return atomicOr(word, bits);)
  }

  LONGSTRIDE_INLINE std::uint32_t minimize(std::uint32_t* word, std::uint32_t value) const {
    LONGSTRIDE_DEVICE_ONLY(return atomicMin(word, value);)
  }

  LONGSTRIDE_INLINE std::uint32_t compare_and_swap(std::uint32_t* word, std::uint32_t expected,
                                                   std::uint32_t desired) const {
    LONGSTRIDE_DEVICE_ONLY(return atomicCAS(word, expected, desired);)
  }

  /// A store that every team sees. Each 4- or 8-byte scalar in it arrives whole, and is its own
  /// ready flag, so nothing else needs ordering. T is aligned to its size.
  template <class T>
  LONGSTRIDE_INLINE void publish(T* to, const T& value) const {
    if constexpr (is_racechecked) {
      [[maybe_unused]] const auto words = bit_cast<WholeWords<T>>(value);
      for (std::size_t i = 0; i < sizeof(T) / sizeof(WholeWord<T>); ++i) {
        LONGSTRIDE_DEVICE_ONLY(atomicExch(reinterpret_cast<WholeWord<T>*>(to) + i, words.word[i]);)
      }
    } else if constexpr (sizeof(T) == 4) {
      LONGSTRIDE_DEVICE_ONLY(asm volatile("st.relaxed.gpu.b32 [%0], %1;"
                                          :: "l"(to), "r"(bit_cast<std::uint32_t>(value)) : "memory");)
    } else if constexpr (sizeof(T) == 8) {
      LONGSTRIDE_DEVICE_ONLY(asm volatile("st.relaxed.gpu.b64 [%0], %1;"
                                          :: "l"(to), "l"(bit_cast<std::uint64_t>(value)) : "memory");)
    } else {
      [[maybe_unused]] const auto halves = bit_cast<Halves>(value);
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
      return bit_cast<T>(words);
    } else if constexpr (sizeof(T) == 4) {
      std::uint32_t bits = 0;
      LONGSTRIDE_DEVICE_ONLY(asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(bits) : "l"(from) : "memory");)
      return bit_cast<T>(bits);
    } else if constexpr (sizeof(T) == 8) {
      std::uint64_t bits = 0;
      LONGSTRIDE_DEVICE_ONLY(asm volatile("ld.relaxed.gpu.b64 %0, [%1];" : "=l"(bits) : "l"(from) : "memory");)
      return bit_cast<T>(bits);
    } else {
      Halves halves{};
      LONGSTRIDE_DEVICE_ONLY(asm volatile("ld.relaxed.gpu.v2.b64 {%0,%1}, [%2];"
                                          : "=l"(halves.low), "=l"(halves.high) : "l"(from) : "memory");)
      return bit_cast<T>(halves);
    }
  }
  // clang-format on

 private:
  template <int Count, class Word = std::uint32_t>
  struct Words {
    Word word[Count];
  };
  template <class T>
  using WholeWord = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
  template <class T>
  using WholeWords = Words<sizeof(T) / sizeof(WholeWord<T>), WholeWord<T>>;
  struct Halves {
    std::uint64_t low;
    std::uint64_t high;
  };

  Index rank_;
  int thread_;
  std::uint32_t scratch_;
};

template <class Kernel>
struct CudaTeamKernel {
  Kernel kernel;
  Index first_team;

  template <class Member>
  KOKKOS_FUNCTION void operator()([[maybe_unused]] const Member& member) const {
#ifdef __CUDA_ARCH__
    void* scratch = member.team_shmem().get_shmem_aligned(0, 128);
    kernel(CudaTeam(first_team + member.league_rank(), member.team_rank(),
                    static_cast<std::uint32_t>(__cvta_generic_to_shared(scratch))));
#endif
  }
};

struct CudaTeams {
  using Exec = Kokkos::Cuda;

  static Index processors(const Exec& exec) { return exec.cuda_device_prop().multiProcessorCount; }

  /// Runs `count` teams of Kernel::threads threads with Kernel::scratch_bytes of scratch each.
  /// Registers are limited so that Kernel::teams_per_processor of them fit together.
  template <class Kernel>
  static void launch(const char* label, const Exec& exec, Index count, const Kernel& kernel) {
    static_assert(Kernel::scratch_bytes <= detail::largest_scratch(Kernel::threads));
    using Policy =
        Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<Kernel::threads, Kernel::teams_per_processor>,
                           Kokkos::IndexType<Index>>;
    detail::for_each_tile({0, count}, detail::largest_league, [&](detail::Span league) {
      Policy policy(exec, static_cast<int>(league.size()), Kernel::threads);
      policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes + 128));
      Kokkos::parallel_for(label, policy, CudaTeamKernel<Kernel>{kernel, league.begin});
    });
  }
};

template <>
struct TeamsFor<Kokkos::Cuda> {
  using type = CudaTeams;
};

#pragma GCC diagnostic pop
#undef LONGSTRIDE_DEVICE_ONLY
#endif

}  // namespace longstride::arch
