# Gives wordshard::model, which loads vectors, wordshard::eval, which searches and scores them, and
# wordshard::training.
enable_language(C)  # FindHDF5 compiles a C file.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
wordshard_report_missing()
# Only wordshard::training links it, so a project that does not train can do without.
find_package(Boost 1.74 QUIET CONFIG COMPONENTS serialization)
include(${CMAKE_CURRENT_LIST_DIR}/wordshardTargets.cmake)
