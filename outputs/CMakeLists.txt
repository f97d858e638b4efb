add_library(wigner_outputs STATIC
  background_writer.cpp
  hdf5_file.cpp
  hdf5_library.cpp
  piece_pool.cpp
  result_file.cpp
  run_directory.cpp
  run_output.cpp
  snapshot_reader.cpp)
target_link_libraries(wigner_outputs PUBLIC wigner_core Threads::Threads
                                     PRIVATE hdf5::hdf5 hdf5::hdf5_hl)
