add_library(wigner_core STATIC
  atomic_file.cpp
  channel.cpp
  child_process.cpp
  equation.cpp
  gibbs.cpp
  grid.cpp
  points.cpp
  scheme.cpp
  shifts.cpp
  subprocess.cpp
  text.cpp
  timeline.cpp
  expression/bounds.cpp
  expression/complex.cpp
  expression/cuda_emitter.cpp
  expression/derivative.cpp
  expression/evaluator.cpp
  expression/expression.cpp
  expression/lexer.cpp
  expression/operation.cpp
  expression/overflow.cpp
  expression/parser.cpp
  expression/separation.cpp
  expression/simplify.cpp
  expression/slope.cpp
  expression/tape.cpp
  gpu/kernel_cache.cpp
  gpu/target.cpp)
target_include_directories(wigner_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(wigner_core PUBLIC fmt::fmt OpenMP::OpenMP_CXX)

if(CUDAToolkit_FOUND)
  target_sources(wigner_core PRIVATE
    gpu/cuda/compiler.cpp
    gpu/cuda/cuda_device.cpp
    gpu/cuda/cuda_module.cpp
    gpu/cuda/cufft_transform.cpp
    gpu/cuda/toolkit_library.cpp)
  # The driver, NVRTC and cuFFT are loaded when needed: the program must start where there are none.
  target_link_libraries(wigner_core PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
  set_source_files_properties(gpu/cuda/toolkit_library.cpp PROPERTIES
    COMPILE_DEFINITIONS WIGNER_TOOLKIT_OF_THE_BUILD="${CUDAToolkit_LIBRARY_DIR}")
else()
  target_sources(wigner_core PRIVATE gpu/no_cuda.cpp)
endif()
