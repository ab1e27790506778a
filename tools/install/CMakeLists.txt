# What 'cmake --install' and the .deb hold. Nothing in it depends on the prefix.
include(CMakePackageConfigHelpers)
set(top ${PROJECT_SOURCE_DIR})
set(data share/wordshard)

# The program looks for its Python files here, in a build folder as under a prefix.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${data})
file(CREATE_LINK ${top}/tools ${PROJECT_BINARY_DIR}/${data}/python SYMBOLIC)

set_target_properties(wordshard PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)  # A wheel holds the program too, so that one install gives both.
  install(TARGETS wordshard DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY ${top}/tools/study_report DESTINATION ${SKBUILD_DATA_DIR}/${data}/python
          PATTERN __pycache__ EXCLUDE)
  return()
endif()

install(TARGETS wordshard DESTINATION bin)
install(PROGRAMS ${top}/tools/fetch-data DESTINATION bin RENAME wordshard-fetch-data)
install(DIRECTORY ${top}/configs ${top}/slurm DESTINATION ${data} USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${top}/tools/study_report DESTINATION ${data}/python PATTERN __pycache__ EXCLUDE)
install(FILES ${top}/README.md ${top}/CHANGELOG.md DESTINATION share/doc/wordshard)
install(DIRECTORY ${top}/docs DESTINATION share/doc/wordshard)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME wordshard)

install(CODE "execute_process(COMMAND [[${top}/tools/commands-page.sh]] man [[$<TARGET_FILE:wordshard>]]
                OUTPUT_FILE [[${PROJECT_BINARY_DIR}/wordshard.1]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${PROJECT_BINARY_DIR}/wordshard.1 DESTINATION share/man/man1)

# The library, which needs no MPI.
foreach(module IN ITEMS base kernels comm store text cooc model methods eval compare job loading
                        checkpoints streams blocks training)
  install(TARGETS wordshard_${module} EXPORT wordshardTargets DESTINATION lib INCLUDES DESTINATION include)
  install(DIRECTORY ${top}/include/wordshard/${module} DESTINATION include/wordshard)
endforeach()
install(EXPORT wordshardTargets NAMESPACE wordshard:: DESTINATION lib/cmake/wordshard)
write_basic_package_version_file(wordshardConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES wordshardConfig.cmake ${top}/src/dependencies.cmake ${top}/src/FindoneDNN.cmake
              ${top}/src/FindLibZstd.cmake ${top}/src/FindLibLZ4.cmake ${top}/src/find_by_header.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/wordshardConfigVersion.cmake
        DESTINATION lib/cmake/wordshard)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The wordshard project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "trains and compares word vectors, on threads and MPI ranks")
set(CPACK_PACKAGE_DESCRIPTION "word2vec, fastText, GloVe, WOVe and Swivel, from text to HDF5.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "openmpi-bin, python3, python3-h5py, python3-matplotlib, python3-numpy, python3-scipy")
# What find_package(wordshard) needs.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libarchive-dev, libboost-program-options-dev, libdnnl-dev, \
libboost-serialization-dev, libfmt-dev, libhdf5-dev, libhwy-dev, libicu-dev, zlib1g-dev, libbz2-dev, liblz4-dev, liblzma-dev, \
libzstd-dev")
include(CPack)
