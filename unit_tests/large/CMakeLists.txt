add_executable(longstride_large_tests
  assembly.cpp
  dense_lu.cpp
  elementwise.cpp
  elementwise_test.cpp
  gemm.cpp
  gemm_test.cpp
  geometry_test.cpp
  known_failures_test.cpp
  krylov.cpp
  soak_test.cpp
  sparse.cpp
  sparse_test.cpp
)
target_link_libraries(longstride_large_tests PRIVATE longstride_test_support)
# Touching new memory takes most of the time, and huge pages shorten that.
discover_tests(longstride_large_tests TEST_PREFIX Large.
  PROPERTIES LABELS large RUN_SERIAL ON ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.hugetlb=1)
