#include <gtest/gtest.h>

#include "checks/device.hpp"
#include "checks/limits.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (longstride::checks::print_platform_if_asked(argc, argv)) return 0;
  const longstride::checks::ReportedLimits limits;
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  // A filter that matches nothing must not pass.
  return GTEST_FLAG_GET(list_tests) || testing::UnitTest::GetInstance()->test_to_run_count() > 0
             ? status
             : 1;
}
