#pragma once

#include <longstride/arch/limits.hpp>

namespace longstride::checks {

/// While it lives, Kokkos takes the processors of a CUDA device to be no larger than `limits`. A
/// large GPU then refuses the launches that a small one would. It does nothing on other back ends.
class ReportedLimits {
 public:
  /// Those of the architecture that the program was built for.
  ReportedLimits();
  explicit ReportedLimits(const arch::ProcessorLimits& limits);
  ReportedLimits(const ReportedLimits&) = delete;
  ReportedLimits& operator=(const ReportedLimits&) = delete;
  ~ReportedLimits();

 private:
  arch::ProcessorLimits before_;
};

}  // namespace longstride::checks
