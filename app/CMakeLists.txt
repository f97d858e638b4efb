add_library(wigner_app STATIC
  check.cpp
  console.cpp
  disk_runner.cpp
  run.cpp
  stop_request.cpp
  summary.cpp
  converge/converge.cpp
  converge/table.cpp
  sweep/collect.cpp
  sweep/collected.cpp
  sweep/freezing.cpp
  sweep/machine.cpp
  sweep/plan.cpp
  sweep/pool.cpp
  sweep/records.cpp
  sweep/slurm.cpp
  sweep/summary.cpp
  sweep/sweep_command.cpp
  sweep/worker.cpp)
target_link_libraries(wigner_app PUBLIC wigner_report PRIVATE nlohmann_json::nlohmann_json)

add_executable(wigner_sim cli/info.cpp cli/main.cpp)
if(TARGET wigner_mpi)
  add_dependencies(wigner_sim wigner_mpi)
endif()
target_link_libraries(wigner_sim PRIVATE wigner_app CLI11::CLI11)
target_compile_options(wigner_sim PRIVATE -O0)  # Optimising CLI11 would be a tenth of the build.
