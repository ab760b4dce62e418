#pragma once

// The Team of arch/teams.hpp on SYCL devices. A warp is a sub-group.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include <longstride/arch/launch.hpp>

namespace longstride::arch {

/// Kokkos cannot ask for a size of sub-group, so the library's build sets it with a compiler flag.
/// Work-groups are promised no progress while another waits, and many devices lack double.
class SyclTeam : public BasicTeam<32> {
 public:
  using Exec = Kokkos::SYCL;

  static constexpr ProcessorLimits limits{64 << 10, 1024};
  /// Intel's integrated GPUs take no more.
  static constexpr int largest_team = 512;
  /// Unless it is told otherwise, the compiler counts a launch's threads in `int`.
  static constexpr Index largest_league(int threads) { return INT32_MAX / threads; }
  /// Intel's GPUs have at least this much.
  static constexpr int largest_scratch(int threads) {
    return 64 * 1024 - scratch_overhead(threads);
  }

  /// Kokkos gives every instance the number of its default device. These are in order of first use.
  static int device(const Exec& exec) {
    static std::mutex mutex;
    static std::vector<std::size_t> seen;
    const std::size_t identity = std::hash<sycl::device>()(device_of(exec));
    const std::lock_guard lock(mutex);
    const auto place = std::ranges::find(seen, identity) - seen.begin();
    if (place == std::ssize(seen)) seen.push_back(identity);
    return static_cast<int>(place);
  }

  static Index cache_bytes(const Exec& exec) {
    return static_cast<Index>(
        device_of(exec).get_info<sycl::info::device::global_mem_cache_size>());
  }

  /// Intel's GPUs report their vector engines, of which eight share one scratch memory.
  static Index processors(const Exec& exec) {
    const sycl::device device = device_of(exec);
    const Index units = device.get_info<sycl::info::device::max_compute_units>();
    return device.has(sycl::aspect::ext_intel_gpu_eu_count) ? detail::ceil_div(units, 8) : units;
  }

  static std::string device_name(const Exec& exec) {
    return device_of(exec).get_info<sycl::info::device::name>();
  }

  static std::string driver(const Exec& exec) {
    return "SYCL " + device_of(exec).get_info<sycl::info::device::driver_version>();
  }

  /// A device that cannot tell what is free reports all that it has.
  static Index free_memory(const Exec& exec) {
    const sycl::device device = device_of(exec);
    return static_cast<Index>(device.has(sycl::aspect::ext_intel_free_memory)
                                  ? device.get_info<sycl::ext::intel::info::device::free_memory>()
                                  : device.get_info<sycl::info::device::global_mem_size>());
  }

  /// Lanes are Kokkos' vector lanes, because some devices form sub-groups along that axis only.
  /// Kokkos silently drops those beyond the sub-group, so a kernel that ignores warps takes one.
  template <class Kernel>
  static void launch(const char* label, const Exec& exec, Index first_team, int teams,
                     const Kernel& kernel) {
#ifndef LONGSTRIDE_SUB_GROUPS_ARE_WARPS
    static_assert(IgnoresWarps<Kernel>, "a kernel that uses warps must be compiled in the library");
#endif
    launch_policy<SyclTeam, Kokkos::LaunchBounds<>>(label, exec, first_team, teams,
                                                    IgnoresWarps<Kernel> ? 1 : lanes, kernel);
  }

  template <class Member>
  SyclTeam(const Member& member, Index rank, void* scratch)
      : BasicTeam(rank, static_cast<int>(member.item().get_local_linear_id())),
        item_(member.item()),
        scratch_(scratch) {}

  template <class T>
  T* scratch() const {
    return static_cast<T*>(scratch_);
  }

  void barrier() const { sycl::group_barrier(item_.get_group()); }
  void warp_barrier() const { sycl::group_barrier(item_.get_sub_group()); }

  Mask ballot(bool vote) const {
    Mask votes = 0;
    sycl::ext::oneapi::group_ballot(item_.get_sub_group(), vote).extract_bits(votes);
    return votes;
  }

  template <class T>
  T shuffle(const T& value, int from_lane) const {
    auto words = detail::bit_cast<WordsOf<T>>(value);
    LONGSTRIDE_UNROLL
    for (auto& word : words.word) {
      word = sycl::select_from_group(item_.get_sub_group(), word, from_lane);
    }
    return detail::bit_cast<T>(words);
  }

  template <class Word>
  Word peek(const Word* word) const {
    return Atomic<Word>(*const_cast<Word*>(word)).load();
  }

  template <class Word>
  Word add(Word* sum, Word term) const {
    return Atomic<Word>(*sum).fetch_add(term);
  }

  std::uint32_t set_bits(std::uint32_t* word, std::uint32_t bits) const {
    return Atomic<std::uint32_t>(*word).fetch_or(bits);
  }

  std::uint32_t minimize(std::uint32_t* word, std::uint32_t value) const {
    return Atomic<std::uint32_t>(*word).fetch_min(value);
  }

  template <class Word>
  Word compare_and_swap(Word* word, Word expected, Word desired) const {
    Atomic<Word>(*word).compare_exchange_strong(expected, desired);
    return expected;
  }

 private:
  template <class T>
  using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::work_group>;

  static sycl::device device_of(const Exec& exec) { return exec.sycl_queue().get_device(); }

  sycl::nd_item<2> item_;
  void* scratch_;
};

using DeviceTeam = SyclTeam;

}  // namespace longstride::arch
