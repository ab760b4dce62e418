#pragma once

#include <Kokkos_Core.hpp>
#include <set>
#include <string>
#include <vector>

namespace longstride::tests {

/// What Kokkos Tools see while it lives.
class Recorder {
 public:
  Recorder() {
    namespace tools = Kokkos::Tools::Experimental;
    running = this;
    tools::set_begin_parallel_for_callback(record_kernel);
    tools::set_begin_parallel_reduce_callback(record_kernel);
    tools::set_begin_parallel_scan_callback(record_kernel);
    tools::set_begin_fence_callback(record_fence);
    tools::set_allocate_data_callback(
        [](Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t bytes) {
          // Kokkos reports an empty allocation at each team launch on CUDA.
          if (bytes > 0) running->allocations.emplace_back(label);
        });
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() {
    Kokkos::Tools::Experimental::set_callbacks(before_);
    running = nullptr;
  }

  static void note_kernel(const char* label) {
    if (running != nullptr) running->kernels.emplace_back(label);
  }

  mutable std::vector<std::string> kernels;
  mutable std::vector<std::string> fences;
  mutable std::vector<std::string> foreign_fences;  ///< Global, or on an instance without kernels.
  mutable std::vector<std::string> allocations;
  mutable std::set<std::uint32_t> instances;

 private:
  static void record_kernel(const char* label, std::uint32_t instance, std::uint64_t*) {
    note_kernel(label);
    running->instances.insert(instance);
  }

  static void record_fence(const char* label, std::uint32_t device, std::uint64_t*) {
    // Kokkos itself fences around every callback.
    if (std::string_view(label).starts_with("Kokkos::Tools")) return;
    running->fences.emplace_back(label);
    if (!running->instances.contains(device)) running->foreign_fences.emplace_back(label);
  }

  static inline const Recorder* running = nullptr;  // Callbacks have no argument for it.
  Kokkos::Tools::Experimental::EventSet before_ = Kokkos::Tools::Experimental::get_callbacks();
};

}  // namespace longstride::tests
