#include "checks/limits.hpp"

#include <algorithm>

#include <longstride/arch/device.hpp>

namespace longstride::checks {
namespace {

#ifdef KOKKOS_ENABLE_CUDA
constexpr arch::ProcessorLimits built_limits = arch::CudaTeam::limits;

/// Kokkos asks the device once, and all instances share the answer.
cudaDeviceProp& properties() {
  return const_cast<cudaDeviceProp&>(Kokkos::Cuda().cuda_device_prop());
}

arch::ProcessorLimits reported() {
  return {static_cast<int>(properties().sharedMemPerMultiprocessor),
          properties().maxThreadsPerMultiProcessor};
}

void report(const arch::ProcessorLimits& limits) {
  properties().sharedMemPerMultiprocessor = limits.scratch_bytes;
  properties().maxThreadsPerMultiProcessor = limits.threads;
}
#else
constexpr arch::ProcessorLimits built_limits{};
arch::ProcessorLimits reported() { return {}; }
void report(const arch::ProcessorLimits&) {}
#endif

}  // namespace

ReportedLimits::ReportedLimits() : ReportedLimits(built_limits) {}

ReportedLimits::ReportedLimits(const arch::ProcessorLimits& limits) : before_(reported()) {
  report({std::min(limits.scratch_bytes, before_.scratch_bytes),
          std::min(limits.threads, before_.threads)});
}

ReportedLimits::~ReportedLimits() { report(before_); }

}  // namespace longstride::checks
