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
  sweep_layout.cpp)
target_link_libraries(wigner_outputs PUBLIC wigner_input wigner_simulation)
