include(${CMAKE_CURRENT_LIST_DIR}/find_by_header.cmake)
wordshard_find_by_header(LibLZ4 lz4 lz4.h LZ4)
