add_executable(longstride_large_tests
  elementwise.cpp
  elementwise_test.cpp
  gemm.cpp
  gemm_test.cpp
  geometry_test.cpp
  known_failures_test.cpp
  soak_test.cpp
  sparse.cpp
  sparse_test.cpp
)
target_link_libraries(longstride_large_tests PRIVATE longstride_test_support)
foreach(suite Geometry KnownFailures Elementwise Gemm Sparse Soak)
  add_test(NAME Large.${suite} COMMAND longstride_large_tests --gtest_filter=${suite}*)
  # Touching new memory takes most of the time, and huge pages shorten that.
  set_tests_properties(Large.${suite} PROPERTIES
    LABELS large RUN_SERIAL ON ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.hugetlb=1)
endforeach()
