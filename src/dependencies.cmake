# What the installed libraries link. This build and their find_package file both read it.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
if(NOT TARGET wordshard::dnnl)  # oneDNN's own package file asks for OpenCL.
  find_library(DNNL_LIBRARY dnnl REQUIRED)
  add_library(wordshard::dnnl UNKNOWN IMPORTED)
  set_target_properties(wordshard::dnnl PROPERTIES IMPORTED_LOCATION ${DNNL_LIBRARY})
endif()
