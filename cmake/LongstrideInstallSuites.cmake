# Installs the suites whose programs are built, so that a site runs them with no checkout. The
# scripts find the programs in the bin folder beside them.
set(suites_folder ${CMAKE_INSTALL_LIBEXECDIR}/longstride)
set(suite_programs)
set(suite_scripts)
if(LONGSTRIDE_BUILD_TESTS)
  list(APPEND suite_programs longstride_large_tests)
  list(APPEND suite_scripts nightly nightly-merge slurm/nightly)
  install(PROGRAMS scripts/slurm/nightly.sbatch scripts/slurm/nightly-merge.sbatch
          DESTINATION ${suites_folder}/slurm)
endif()
if(LONGSTRIDE_BUILD_BENCHMARKS)
  list(APPEND suite_programs longstride_benchmarks longstride_survey)
  list(APPEND suite_scripts spgemm-benchmark survey weekly)
  install(FILES perf_tests/peers/longstride_peer.h TYPE INCLUDE)
endif()
if(NOT suite_programs)
  return()
endif()

set_target_properties(${suite_programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${suite_programs} DESTINATION ${suites_folder}/bin OPTIONAL)
install(DIRECTORY scripts/suites DESTINATION ${suites_folder} FILES_MATCHING PATTERN "*.py"
        PATTERN __pycache__ EXCLUDE PATTERN planted_faults.py EXCLUDE
        PATTERN performance_page.py EXCLUDE PATTERN calibrate.py EXCLUDE)

file(RELATIVE_PATH from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/longstride)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
foreach(script ${suite_scripts})
  cmake_path(GET script PARENT_PATH subfolder)
  install(PROGRAMS scripts/${script} DESTINATION ${suites_folder}/${subfolder})
  string(REPLACE / - name longstride-${script})
  file(CREATE_LINK ${from_bin}/${script} ${PROJECT_BINARY_DIR}/links/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/links/${name} TYPE BIN)
endforeach()
