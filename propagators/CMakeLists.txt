add_library(wigner_propagators STATIC
  factored_probes.cpp
  field_solver.cpp
  pair_integrals.cpp
  propagator.cpp
  resampling.cpp
  rescaling.cpp
  state.cpp
  cpu/cpu_propagator.cpp
  cpu/cpu_state.cpp
  cpu/fftw_transform.cpp
  cpu/matrix.cpp
  cpu/multiplier.cpp
  cpu/probe_sums.cpp
  cufft/cufft_propagator.cpp
  fused/drift_passes.cpp
  fused/fused_propagator.cpp
  fused/lengths.cpp
  fused/line_passes.cpp
  fused/pass_source.cpp
  fused/plan.cpp
  fused/plane_passes.cpp
  fused/plane_phases.cpp
  fused/roots.cpp
  fused/shapes.cpp
  fused/step_plan.cpp
  fused/step_propagator.cpp
  gpu/gpu_field.cpp
  gpu/gpu_propagator.cpp
  gpu/gpu_rescaler.cpp
  gpu/gpu_state.cpp
  slabs/partition.cpp
  slabs/slab.cpp
  slabs/slab_plan.cpp
  slabs/slab_stepper.cpp
  slabs/transport.cpp)
target_link_libraries(wigner_propagators PUBLIC wigner_device PRIVATE PkgConfig::FFTW)

# What NVRTC may include, by its path in the source tree.
set(device_files
  core/expression/functions.hpp
  core/expression/splines.hpp
  propagators/cufft/arguments.hpp
  propagators/cufft/stage.cu
  propagators/fused/arguments.hpp
  propagators/fused/drifts.cu
  propagators/fused/factor.cuh
  propagators/fused/line.cuh
  propagators/fused/line_pass.cuh
  propagators/fused/line_sums.cuh
  propagators/fused/lines.cu
  propagators/fused/long_lines.cuh
  propagators/fused/plane.cuh
  propagators/fused/plane_factors.cuh
  propagators/fused/plane_phases.cuh
  propagators/fused/plane_rescaling.cuh
  propagators/fused/plane_shears.cuh
  propagators/fused/planes.cu
  propagators/fused/real_modes.cuh
  propagators/fused/row.cuh
  propagators/fused/rows.cu
  propagators/fused/stages.cu
  propagators/fused/steps.cu
  propagators/fused/sums.cuh
  propagators/fused/transform.cuh
  propagators/gpu/arguments.hpp
  propagators/gpu/common.cuh
  propagators/gpu/field.cu
  propagators/gpu/fill.cu
  propagators/gpu/fill_modes.cu
  propagators/gpu/matrix.cu
  propagators/gpu/modes.cuh
  propagators/gpu/patch.cuh
  propagators/gpu/platform.cuh
  propagators/gpu/polar.cuh
  propagators/gpu/probes.cu
  propagators/gpu/state.cu)

embed_files(wigner_propagators wigner::device_files propagators/gpu/source_builder.hpp
            ${device_files})

# A target of its own, so that all else compiles alike with and without CUDA.
if(CUDAToolkit_FOUND)
  add_library(wigner_device STATIC
    device/cuda/compiler.cpp
    device/cuda/cuda_copy_queue.cpp
    device/cuda/cuda_device.cpp
    device/cuda/cuda_module.cpp
    device/cuda/cufft_transform.cpp
    device/cuda/nccl.cpp
    device/cuda/toolkit_library.cpp)
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV NCCL_ROOT ENV NCCL_HOME
            PATH_SUFFIXES include)
  if(NCCL_INCLUDE_DIR)
    target_include_directories(wigner_device SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
    set_source_files_properties(device/cuda/nccl.cpp PROPERTIES COMPILE_DEFINITIONS WIGNER_HAS_NCCL)
  endif()
  # The driver and the libraries are loaded when needed: the program must start where there are none.
  target_link_libraries(wigner_device PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  set_source_files_properties(device/cuda/toolkit_library.cpp PROPERTIES
    COMPILE_DEFINITIONS WIGNER_TOOLKIT_OF_THE_BUILD="${CUDAToolkit_LIBRARY_DIR}")
else()
  add_library(wigner_device STATIC device/no_cuda.cpp)
endif()
target_sources(wigner_device PRIVATE device/device.cpp device/kernel_cache.cpp)
target_link_libraries(wigner_device PUBLIC wigner_core)
