cmake_minimum_required(VERSION 3.22)
# C is there because FindHDF5 compiles a C file.
project(wordshard VERSION 0.1.1 LANGUAGES C CXX)

option(WORDSHARD_TESTS "Build the tests" ON)
option(WORDSHARD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WORDSHARD_FUZZ "Build the fuzzers too, which needs clang and WORDSHARD_SANITIZE" OFF)
option(WORDSHARD_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# Only the kernels gain from -O3, which takes longer to compile.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(WORDSHARD_WERROR)
  add_compile_options(-Werror)
endif()

if(WORDSHARD_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1 -O1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
if(WORDSHARD_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
include(src/dependencies.cmake)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED COMPONENTS serialization)
find_package(EXPAT REQUIRED)
find_package(LibXml2 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(src)
add_subdirectory(tools/install)

add_executable(machine-limits tools/benchmark/machine_limits.cc)
target_link_libraries(machine-limits PRIVATE wordshard_kernels)

if(WORDSHARD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
