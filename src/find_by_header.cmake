# For a library that has no package file on some systems: finds it as `package`, reads its version
# from the macros PREFIX_VERSION_MAJOR and so on, and gives the target wordshard::LIBRARY.
include(FindPackageHandleStandardArgs)
macro(wordshard_find_by_header package library header prefix)
  find_library(${package}_LIBRARY ${library})
  find_path(${package}_INCLUDE_DIR ${header})
  if(${package}_INCLUDE_DIR)
    file(STRINGS ${${package}_INCLUDE_DIR}/${header} ${package}_VERSION
         REGEX "^#define ${prefix}_VERSION_(MAJOR|MINOR|PATCH|RELEASE) ")
    list(TRANSFORM ${package}_VERSION REPLACE "^#define [A-Z0-9_]+ +([0-9]+).*" "\\1")
    list(JOIN ${package}_VERSION . ${package}_VERSION)
  endif()
  find_package_handle_standard_args(${package} VERSION_VAR ${package}_VERSION
                                    REQUIRED_VARS ${package}_LIBRARY ${package}_INCLUDE_DIR)
  if(${package}_FOUND AND NOT TARGET wordshard::${library})
    add_library(wordshard::${library} UNKNOWN IMPORTED)
    set_target_properties(wordshard::${library} PROPERTIES IMPORTED_LOCATION ${${package}_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${${package}_INCLUDE_DIR})
  endif()
endmacro()
