add_library(wigner_app STATIC
  backend.cpp
  console.cpp
  host.cpp
  info_command.cpp
  run_command.cpp
  summary.cpp
  time_loop.cpp
  config/config.cpp
  config/document.cpp
  config/equation_tables.cpp
  config/grid_table.cpp
  config/initial_table.cpp
  config/keys.cpp
  config/scope.cpp
  config/text_file.cpp
  config/toml_reader.cpp
  config/value.cpp)
target_compile_definitions(wigner_app PRIVATE WIGNER_VERSION="${PROJECT_VERSION}")
target_link_libraries(wigner_app PUBLIC wigner_initial wigner_observables wigner_outputs wigner_propagators
                                 PRIVATE tomlplusplus::tomlplusplus)

add_executable(wigner_sim main.cpp)
target_link_libraries(wigner_sim PRIVATE wigner_app CLI11::CLI11)
target_compile_options(wigner_sim PRIVATE -O0)  # Optimising CLI11 would be a tenth of the build.
