# Two units instantiate the same gather/scatter gemm, and only one calls it. They are linked in
# both orders, at two levels of optimization, and as two shared libraries.
function(add_link_order_test name)
  add_executable(link_order_${name} $<TARGET_OBJECTS:link_order_main>)
  target_link_libraries(link_order_${name} PRIVATE ${ARGN} longstride_test_support)
  add_test(NAME LinkOrder.${name} COMMAND link_order_${name})
  set_tests_properties(LinkOrder.${name} PROPERTIES LABELS consumer)
endfunction()

add_library(link_order_main OBJECT link_order_test.cpp)
target_link_libraries(link_order_main PRIVATE longstride_test_support)

foreach(level O0 O2)
  foreach(unit idle busy)
    add_library(link_order_${unit}_${level} OBJECT unit.cpp)
    target_compile_definitions(link_order_${unit}_${level} PRIVATE LONGSTRIDE_UNIT=${unit})
    target_compile_options(link_order_${unit}_${level} PRIVATE -${level})
    target_link_libraries(link_order_${unit}_${level} PRIVATE longstride)
  endforeach()
  add_link_order_test(idle_first_${level} link_order_idle_${level} link_order_busy_${level})
  add_link_order_test(busy_first_${level} link_order_busy_${level} link_order_idle_${level})
endforeach()

# Each library has its own copy of the kernels. Kokkos comes from the executable, because a static
# one would be set up and torn down once for each copy.
foreach(unit idle busy)
  add_library(link_order_${unit} SHARED $<TARGET_OBJECTS:link_order_${unit}_O2>)
  target_link_libraries(link_order_${unit} PRIVATE $<TARGET_FILE:longstride>)
endforeach()
add_link_order_test(shared_idle_first link_order_idle link_order_busy)
add_link_order_test(shared_busy_first link_order_busy link_order_idle)
