include(${CMAKE_CURRENT_LIST_DIR}/find_by_header.cmake)
wordshard_find_by_header(LibZstd zstd zstd.h ZSTD)
