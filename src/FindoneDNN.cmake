# Gives wordshard::dnnl. oneDNN's own package file asks for OpenCL on Debian.
find_library(oneDNN_LIBRARY dnnl)
find_path(oneDNN_INCLUDE_DIR oneapi/dnnl/dnnl_version.h)
if(oneDNN_INCLUDE_DIR)
  file(STRINGS ${oneDNN_INCLUDE_DIR}/oneapi/dnnl/dnnl_version.h oneDNN_VERSION
       REGEX "^#define DNNL_VERSION_(MAJOR|MINOR|PATCH) ")
  list(TRANSFORM oneDNN_VERSION REPLACE "[^0-9]" "")
  list(JOIN oneDNN_VERSION . oneDNN_VERSION)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(oneDNN REQUIRED_VARS oneDNN_LIBRARY oneDNN_INCLUDE_DIR
                                  VERSION_VAR oneDNN_VERSION)
if(oneDNN_FOUND AND NOT TARGET wordshard::dnnl)
  add_library(wordshard::dnnl UNKNOWN IMPORTED)
  set_target_properties(wordshard::dnnl PROPERTIES IMPORTED_LOCATION ${oneDNN_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${oneDNN_INCLUDE_DIR})
endif()
