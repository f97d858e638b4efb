find_package(Catch2 REQUIRED)
find_package(Python REQUIRED COMPONENTS Interpreter)

set(CMAKE_CXX_VISIBILITY_PRESET default)
add_executable(wigner_tests
  app/sweep/pool_test.cpp
  core/expression/calculus_test.cpp
  core/expression/complex_test.cpp
  core/expression/evaluator_test.cpp
  core/expression/overflow_test.cpp
  core/expression/parser_test.cpp
  core/expression/properties_test.cpp
  core/grid_test.cpp
  core/timeline_test.cpp
  emulator/fibres.cpp
  emulator/host_device.cpp
  input/config_test.cpp
  input/physics_tables_test.cpp
  input/sweep_test.cpp
  outputs/background_writer_test.cpp
  outputs/publishing_clock_test.cpp
  outputs/state_writer_test.cpp
  propagators/cpu_test.cpp
  propagators/device/kernel_cache_test.cpp
  propagators/device/target_test.cpp
  propagators/emulated_test.cpp
  propagators/fused_plan_test.cpp
  propagators/gpu_test.cpp
  propagators/harness.cpp
  propagators/kernel_source_test.cpp
  propagators/slab_plan_test.cpp
  simulation/hardware_test.cpp
  simulation/simulation_test.cpp
  simulation/team_test.cpp
  support/cards.cpp
  support/fixtures.cpp
  support/main.cpp
  support/reuse_cache_test.cpp
  support/scripted_worker.cpp)
target_link_libraries(wigner_tests PRIVATE wigner_app Catch2::Catch2 ${CMAKE_DL_LIBS})
target_compile_options(wigner_tests PRIVATE -O1)
target_compile_definitions(wigner_tests PRIVATE
  WIGNER_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}"
  WIGNER_EMULATION_DIRECTORY="${PROJECT_BINARY_DIR}/emulated"
  WIGNER_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
  $<$<BOOL:${CUDAToolkit_FOUND}>:WIGNER_HAS_CUDA>)
# Emulated kernels are shared libraries that call back into the test program.
set_target_properties(wigner_tests PROPERTIES ENABLE_EXPORTS ON)

add_library(wigner_faults MODULE support/faults.cpp)
target_link_libraries(wigner_faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(wigner_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_test(NAME unit COMMAND wigner_tests)
add_test(NAME emulated COMMAND wigner_tests [emulated])
if(CUDAToolkit_FOUND)
  target_sources(wigner_tests PRIVATE propagators/device/cuda/cuda_module_test.cpp)
  target_link_libraries(wigner_tests PRIVATE CUDA::cudart_static)
  add_test(NAME nvrtc COMMAND wigner_tests [nvrtc])
endif()
add_test(NAME gpu COMMAND wigner_tests [gpu])

# These take all cores between them.
function(add_pytest name)
  add_test(NAME ${name} COMMAND Python::Interpreter -m pytest ${ARGN}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    RUN_SERIAL ON
    ENVIRONMENT "WIGNER_SIM=$<TARGET_FILE:wigner_sim>"
    SKIP_REGULAR_EXPRESSION "= [0-9]+ skipped(, [0-9]+ deselected)? in")
endfunction()
set(suites tests/accuracy tests/cli tests/experiments tests/physics tests/processes tests/python
    tests/report tests/test_layout.py)
add_pytest(quick ${suites} -n auto -m "not gpu and not slow")
add_pytest(slow ${suites} -n auto -m "not gpu and slow")
add_pytest(gpu_runs ${suites} -m gpu)

set_tests_properties(unit quick PROPERTIES LABELS quick)
set_tests_properties(gpu gpu_runs PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RUN_SERIAL ON)

# Only compiled here, for the warnings and the linter. scripts/test-install runs it.
add_library(example OBJECT ../examples/release.cpp)
target_link_libraries(example PRIVATE wigner_outputs)

add_executable(slab_passes ../bench/slab_passes.cpp)
target_link_libraries(slab_passes PRIVATE wigner_outputs)
