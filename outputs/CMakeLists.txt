add_library(wigner_outputs STATIC
  background_writer.cpp
  checkpoint.cpp
  directory_lock.cpp
  growing_file.cpp
  initial_files.cpp
  results_directory.cpp
  resumption.cpp
  run_directory.cpp
  run_output.cpp
  search_file.cpp
  snapshot_reader.cpp
  state_writer.cpp
  sweep_directory.cpp
  sweep_file.cpp
  sweep_layout.cpp
  hdf5/file.cpp
  hdf5/reader.cpp)
target_link_libraries(wigner_outputs PUBLIC wigner_input wigner_simulation
                                     PRIVATE hdf5::hdf5 hdf5::hdf5_hl)
