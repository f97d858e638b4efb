add_subdirectory(config)

add_library(wigner_app STATIC
  backend.cpp
  check_command.cpp
  console.cpp
  host.cpp
  info_command.cpp
  input_files.cpp
  mishap.cpp
  preflight.cpp
  report.cpp
  resumption.cpp
  run.cpp
  run_command.cpp
  stepper.cpp
  stop_request.cpp
  summary.cpp
  time_loop.cpp
  converge/converge_command.cpp
  converge/estimates.cpp
  converge/variations.cpp
  sweep/collect.cpp
  sweep/collected.cpp
  sweep/freezing.cpp
  sweep/layout.cpp
  sweep/machine.cpp
  sweep/plan.cpp
  sweep/pool.cpp
  sweep/records.cpp
  sweep/slurm.cpp
  sweep/summary.cpp
  sweep/sweep_command.cpp
  sweep/worker.cpp)
target_compile_definitions(wigner_app PRIVATE WIGNER_VERSION="${PROJECT_VERSION}")
target_link_libraries(wigner_app PUBLIC wigner_config wigner_initial wigner_observables wigner_outputs
                                        wigner_propagators
                                 PRIVATE nlohmann_json::nlohmann_json)

add_executable(wigner_sim main.cpp)
target_link_libraries(wigner_sim PRIVATE wigner_app CLI11::CLI11)
target_compile_options(wigner_sim PRIVATE -O0)  # Optimising CLI11 would be a tenth of the build.
