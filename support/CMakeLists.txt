add_library(wigner_support STATIC
  atomic_file.cpp
  channel.cpp
  checksum.cpp
  host.cpp
  processes.cpp
  subprocess.cpp
  text.cpp)
target_include_directories(wigner_support PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                 $<INSTALL_INTERFACE:include/wigner_sim>)
target_include_directories(wigner_support SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
target_compile_features(wigner_support PUBLIC cxx_std_20)
set_source_files_properties(host.cpp PROPERTIES COMPILE_DEFINITIONS WIGNER_VERSION="${PROJECT_VERSION}")
target_link_libraries(wigner_support PUBLIC fmt::fmt OpenMP::OpenMP_CXX Threads::Threads)

if(MPI_CXX_FOUND)
  add_library(wigner_mpi MODULE mpi/mpi_processes.cpp)
  target_include_directories(wigner_mpi PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(wigner_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(wigner_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
endif()
