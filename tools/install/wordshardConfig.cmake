# Gives wordshard::model, which loads vectors, and wordshard::eval, which searches and scores them.
enable_language(C)  # FindHDF5 compiles a C file.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
wordshard_report_missing()
include(${CMAKE_CURRENT_LIST_DIR}/wordshardTargets.cmake)
