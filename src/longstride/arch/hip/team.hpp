#pragma once

// The Team of arch/teams.hpp on AMD devices.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#include <longstride/arch/launch.hpp>

namespace longstride::arch {

/// A warp has 64 lanes on Instinct chips and 32 on Radeon ones. Kokkos is built for one of them.
class HipTeam : public BasicTeam<Kokkos::Impl::HIPTraits::WarpSize> {
 public:
  using Exec = Kokkos::HIP;

  /// Instinct chips run double at half the rate of float or better.
  static constexpr bool has_fast_double = lanes == 64;

  static constexpr ProcessorLimits limits{64 << 10, 2048};
  static constexpr int largest_team = 1024;
  /// The hardware counts a launch's threads in 32 bits.
  static constexpr Index largest_league(int threads) { return INT32_MAX / threads; }
  static constexpr int largest_scratch(int threads) {
    return 64 * 1024 - scratch_overhead(threads);
  }

  static int device(const Exec& exec) { return exec.hip_device(); }
  static Index cache_bytes(const Exec& exec) { return exec.hip_device_prop().l2CacheSize; }
  static Index processors(const Exec& exec) { return exec.hip_device_prop().multiProcessorCount; }
  static std::string device_name(const Exec& exec) { return exec.hip_device_prop().name; }

  static std::string driver(const Exec&) {
    int version = 0;
    return hipDriverGetVersion(&version) == hipSuccess ? "HIP " + std::to_string(version) : "HIP";
  }

  static Index free_memory(const Exec& exec) {
    std::size_t free_bytes = 0;
    std::size_t total_bytes = 0;
    const bool known = hipSetDevice(exec.hip_device()) == hipSuccess &&
                       hipMemGetInfo(&free_bytes, &total_bytes) == hipSuccess;
    return known ? static_cast<Index>(free_bytes) : detail::largest_index;
  }

  /// The second launch bound counts warps on each of a processor's four units, and not teams.
  template <class Kernel>
  static void launch(const char* label, const Exec& exec, Index first_team, int teams,
                     const Kernel& kernel) {
    constexpr int resident = resident_teams<Kernel>(limits);
    constexpr int warps_per_unit = detail::larger(1, resident * Kernel::threads / (4 * lanes));
    launch_policy<HipTeam, Kokkos::LaunchBounds<Kernel::threads, warps_per_unit>>(
        label, exec, first_team, teams, 1, kernel);
  }

  template <class Member>
  __device__ HipTeam(const Member& member, Index rank, void* scratch)
      : BasicTeam(rank, member.team_rank()), scratch_((InScratch*)scratch) {}

  template <class T>
  __device__ T* scratch() const {
    return (T*)scratch_;
  }

  __device__ void barrier() const { __syncthreads(); }

  /// Lanes run in lockstep, so only the compiler must be kept from moving accesses.
  __device__ void warp_barrier() const {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }

  __device__ Mask ballot(bool vote) const { return static_cast<Mask>(__ballot(vote)); }

  template <class T>
  __device__ T shuffle(const T& value, int from_lane) const {
    auto words = detail::bit_cast<WordsOf<T>>(value);
    LONGSTRIDE_UNROLL
    for (auto& word : words.word) word = __shfl(word, from_lane, lanes);
    return detail::bit_cast<T>(words);
  }

  template <class Word>
  __device__ Word peek(const Word* word) const {
    return __hip_atomic_load(word, __ATOMIC_RELAXED, scope);
  }

  template <class Word>
  __device__ Word add(Word* sum, Word term) const {
    return __hip_atomic_fetch_add(sum, term, __ATOMIC_RELAXED, scope);
  }

  __device__ std::uint32_t set_bits(std::uint32_t* word, std::uint32_t bits) const {
    return __hip_atomic_fetch_or(word, bits, __ATOMIC_RELAXED, scope);
  }

  __device__ std::uint32_t minimize(std::uint32_t* word, std::uint32_t value) const {
    return __hip_atomic_fetch_min(word, value, __ATOMIC_RELAXED, scope);
  }

  template <class Word>
  __device__ Word compare_and_swap(Word* word, Word expected, Word desired) const {
    __hip_atomic_compare_exchange_strong(word, &expected, desired, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED, scope);
    return expected;
  }

 private:
  static constexpr int scope = __HIP_MEMORY_SCOPE_WORKGROUP;
  /// Kokkos hands out a generic pointer. This type lets the compiler use scratch instructions.
  using InScratch = __attribute__((address_space(3))) char;

  InScratch* scratch_;
};

using DeviceTeam = HipTeam;

}  // namespace longstride::arch
