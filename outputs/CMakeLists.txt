add_library(wigner_outputs STATIC
  background_writer.cpp
  checkpoint.cpp
  checksum.cpp
  directory_lock.cpp
  growing_file.cpp
  hdf5_file.cpp
  hdf5_library.cpp
  hdf5_reader.cpp
  piece_pool.cpp
  queued_file.cpp
  result_file.cpp
  results_directory.cpp
  run_directory.cpp
  run_output.cpp
  snapshot_reader.cpp
  state_writer.cpp
  sweep_directory.cpp
  sweep_file.cpp)
target_include_directories(wigner_outputs SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
target_link_libraries(wigner_outputs PUBLIC wigner_core Threads::Threads
                                     PRIVATE hdf5::hdf5 hdf5::hdf5_hl)
