# Gives wordshard::dnnl. oneDNN's own package file asks for OpenCL on Debian.
include(${CMAKE_CURRENT_LIST_DIR}/find_by_header.cmake)
wordshard_find_by_header(oneDNN dnnl oneapi/dnnl/dnnl_version.h DNNL)
