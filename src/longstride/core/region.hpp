#pragma once

#include <Kokkos_Core.hpp>

namespace longstride::detail {

/// A region for Kokkos Tools. Without a tool, it does not even make a string of its name.
class ProfilingRegion {
 public:
  explicit ProfilingRegion(const char* name) : is_open_(Kokkos::Tools::profileLibraryLoaded()) {
    if (is_open_) Kokkos::Tools::pushRegion(name);
  }
  ProfilingRegion(const ProfilingRegion&) = delete;
  ProfilingRegion& operator=(const ProfilingRegion&) = delete;
  ~ProfilingRegion() {
    if (is_open_) Kokkos::Tools::popRegion();
  }

 private:
  bool is_open_;
};

}  // namespace longstride::detail
