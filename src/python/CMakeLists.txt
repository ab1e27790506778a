# The Python package. A build leaves it in python/ of the build folder, ready to import.
set(WORDSHARD_PYTHON_FOLDER lib/python3/dist-packages CACHE STRING "Where the Python package goes")
if(SKBUILD)
  set(WORDSHARD_PYTHON_FOLDER .)
endif()

# The Python beside the compiler, Debian's or a conda environment's, shares the libraries that we link.
if(NOT SKBUILD AND NOT DEFINED Python_ROOT_DIR)
  set(Python_ROOT_DIR ${wordshard_compiler_prefix})
  set(Python_FIND_VIRTUALENV STANDARD)
endif()
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 CONFIG QUIET)
endif()
if(NOT pybind11_FOUND)
  string(CONCAT needs "The Python package needs Python 3.11 with its headers, and pybind11 2.10 "
                      "(Debian: python3-dev pybind11-dev; conda-forge: python pybind11).")
  if(SKBUILD)
    message(FATAL_ERROR ${needs})
  endif()
  message(STATUS "${needs} Building without it.")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cc)
Python_add_library(wordshard_python MODULE WITH_SOABI ${sources})
target_include_directories(wordshard_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(wordshard_python PRIVATE pybind11::headers OpenMP::OpenMP_CXX wordshard_training
                                               wordshard_compare)
# Bindings only pass values on, and compile in half the time so.
target_compile_options(wordshard_python PRIVATE -O1)

set(package ${PROJECT_BINARY_DIR}/python/wordshard)
set_target_properties(wordshard_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                  INSTALL_RPATH_USE_LINK_PATH ON)
file(GLOB files CONFIGURE_DEPENDS wordshard/*.py wordshard/*.pyi wordshard/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

install(TARGETS wordshard_python DESTINATION ${WORDSHARD_PYTHON_FOLDER}/wordshard)
install(FILES ${files} DESTINATION ${WORDSHARD_PYTHON_FOLDER}/wordshard)
