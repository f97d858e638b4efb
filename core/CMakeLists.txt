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
    gpu/cuda/cufft_transform.cpp)
  # Never libcuda, which comes with the driver: the program must start where there is none.
  # For the same reason NVRTC is linked as a file, since CMake's target for it can bring libcuda.
  target_link_libraries(wigner_core PRIVATE CUDA::cudart_static CUDA::cufft ${CUDA_nvrtc_LIBRARY})
else()
  target_sources(wigner_core PRIVATE gpu/no_cuda.cpp)
endif()
