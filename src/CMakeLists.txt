# The part of comm that links MPI. Only the program takes it, so the library never loads MPI.
set(mpi_sources launch.cc mpi_transport.cc session.cc ucx.cc)
list(TRANSFORM mpi_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/comm/)

# A module is the folder of that name here and in include/wordshard. The arguments are what it links.
function(add_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cc)
  list(REMOVE_ITEM sources ${mpi_sources})
  add_library(wordshard_${name} STATIC ${sources})
  set_target_properties(wordshard_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(wordshard_${name} PUBLIC cxx_std_20)
  target_include_directories(wordshard_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(wordshard_${name} ${ARGN})
endfunction()

add_module(base PUBLIC fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
           PRIVATE Boost::program_options OpenMP::OpenMP_CXX)
add_module(kernels PUBLIC wordshard_base PRIVATE hwy::hwy wordshard::dnnl OpenMP::OpenMP_CXX)
add_module(comm PUBLIC wordshard_base Boost::serialization)
add_library(wordshard_mpi STATIC ${mpi_sources})
target_include_directories(wordshard_mpi PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(wordshard_mpi PUBLIC wordshard_comm PRIVATE MPI::MPI_CXX)
add_module(store PUBLIC wordshard_base PRIVATE HDF5::HDF5)
add_module(text PUBLIC wordshard_store
           PRIVATE ICU::uc LibArchive::LibArchive ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA
                   wordshard::zstd wordshard::lz4)
add_module(prepare PUBLIC wordshard_text
           PRIVATE EXPAT::EXPAT LibXml2::LibXml2 ICU::uc)
add_module(cooc PUBLIC wordshard_text wordshard_kernels)
add_module(model PUBLIC wordshard_text wordshard_kernels)
add_module(methods PUBLIC wordshard_cooc wordshard_model)
add_module(eval PUBLIC wordshard_model)
add_module(compare PUBLIC wordshard_model PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen>)
add_module(job PUBLIC wordshard_store wordshard_comm wordshard_kernels)
add_module(loading PUBLIC wordshard_job wordshard_text)
add_module(checkpoints PUBLIC wordshard_job wordshard_methods)
add_module(streams PUBLIC wordshard_checkpoints)
add_module(blocks PUBLIC wordshard_checkpoints wordshard_loading)
add_module(training PUBLIC wordshard_loading wordshard_streams wordshard_blocks wordshard_eval)
add_module(study PUBLIC wordshard_training wordshard_compare)
add_module(app PUBLIC wordshard_mpi wordshard_study wordshard_prepare)

add_executable(wordshard main.cc)
target_link_libraries(wordshard PRIVATE wordshard_app)
set_target_properties(wordshard PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set_source_files_properties(base/version.cc PROPERTIES
                            COMPILE_DEFINITIONS WORDSHARD_VERSION="${PROJECT_VERSION}")
target_compile_options(wordshard_kernels PRIVATE $<$<CONFIG:Release>:-O3> -fno-math-errno)
# Kernels keep vectors in arrays, which the sizeless vectors of SVE and RVV do not allow.
# The targets above AVX3, which have lower bits, add no instruction that the kernels use.
target_compile_definitions(wordshard_kernels PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|(HWY_AVX3-1))")
