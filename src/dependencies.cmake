# What the installed libraries link. This build and their find_package file both read it.
# docs/install.md has a table of the lowest versions, which a test compares with these.

# find_package, but a miss is only noted, so that one message can name them all.
macro(wordshard_needs name version debian conda)
  find_package(${name} ${version} ${ARGN})
  if(NOT ${name}_FOUND)
    string(APPEND wordshard_missing
           "  ${name} ${version} or later (Debian: ${debian}; conda-forge: ${conda})\n")
  endif()
endmacro()

function(wordshard_report_missing)
  if(wordshard_missing)
    message(FATAL_ERROR "wordshard needs these, which are missing or too old:\n${wordshard_missing}"
                        "Install them, load their modules or name their folders in "
                        "CMAKE_PREFIX_PATH. tools/environment.yml has them all, and needs no root.")
  endif()
endfunction()

# CMake would mix the system's headers with the libraries of a conda compiler's environment.
get_filename_component(wordshard_compiler_prefix ${CMAKE_CXX_COMPILER}/../.. ABSOLUTE)
if(EXISTS ${wordshard_compiler_prefix}/conda-meta)
  list(APPEND CMAKE_PREFIX_PATH ${wordshard_compiler_prefix})
endif()

wordshard_needs(OpenMP 4.5 g++ cxx-compiler COMPONENTS CXX)
wordshard_needs(Boost 1.74 libboost-program-options-dev libboost-devel CONFIG COMPONENTS program_options)
wordshard_needs(HDF5 1.10.7 libhdf5-dev hdf5 COMPONENTS C)
wordshard_needs(ICU 72 libicu-dev icu COMPONENTS uc)
wordshard_needs(LibArchive 3.6 libarchive-dev libarchive)
wordshard_needs(ZLIB 1.2.11 zlib1g-dev zlib)
wordshard_needs(BZip2 1.0.6 libbz2-dev bzip2)
wordshard_needs(LibLZMA 5.4 liblzma-dev liblzma-devel)
wordshard_needs(fmt 9 libfmt-dev fmt)
wordshard_needs(hwy 1.0.3 libhwy-dev libhwy)
list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
wordshard_needs(oneDNN 2.6 libdnnl-dev onednn)
wordshard_needs(LibZstd 1.4 libzstd-dev zstd)
wordshard_needs(LibLZ4 1.9 liblz4-dev lz4-c)
