add_library(wigner_input STATIC
  config.cpp
  document.cpp
  equation_tables.cpp
  experiment_tables.cpp
  grid_table.cpp
  initial_table.cpp
  key_table.cpp
  keys.cpp
  reference_page.cpp
  resuming.cpp
  schema.cpp
  scope.cpp
  sweep.cpp
  sweep_table.cpp
  tables.cpp
  text_file.cpp
  text_table.cpp
  toml_reader.cpp
  unused.cpp
  value.cpp)
target_link_libraries(wigner_input PUBLIC wigner_hdf5 wigner_physics PRIVATE tomlplusplus::tomlplusplus)
