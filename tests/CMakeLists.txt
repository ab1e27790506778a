find_package(GTest REQUIRED)

add_library(test_support STATIC support/files.cc support/matrices.cc)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC wordshard_base GTest::gtest GTest::gmock hwy::hwy)
add_library(mpi_test_main STATIC support/mpi_main.cc)
target_link_libraries(mpi_test_main PUBLIC test_support wordshard_comm)

# Lets Open MPI run as root, and with more ranks than cores.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_plm=isolated)

# One program for each module. With RANKS it runs under mpirun, once for each count.
function(add_module_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" RANKS)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE wordshard_${name} test_support)
  target_compile_options(${name}_tests PRIVATE -O0)  # They compile in half the time.
  if(NOT arg_RANKS)
    target_link_libraries(${name}_tests PRIVATE GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${name}_tests)
    return()
  endif()
  target_link_libraries(${name}_tests PRIVATE mpi_test_main)
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}_np${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} -np ${ranks} $<TARGET_FILE:${name}_tests>)
    set_tests_properties(${name}_np${ranks} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 300)
  endforeach()
endfunction()

add_module_tests(base)
add_module_tests(kernels)
add_module_tests(comm RANKS 1 2 3)
add_module_tests(store)
add_module_tests(text)
add_module_tests(prepare)
add_module_tests(cooc)
add_module_tests(model)
add_module_tests(methods)
add_module_tests(dist RANKS 1 2 3 5)
add_module_tests(eval)
add_module_tests(study)

# Without WORDSHARD_FUZZ these are only compiled, which keeps them in step with the readers.
foreach(reader IN ITEMS vectors test_sets wiki counts)
  if(WORDSHARD_FUZZ)
    add_executable(fuzz_${reader} fuzz/${reader}.cc)
    target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${reader} OBJECT fuzz/${reader}.cc)
    target_compile_options(fuzz_${reader} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${reader} PRIVATE wordshard_eval wordshard_cooc wordshard_prepare test_support)
endforeach()
