add_library(wigner_observables STATIC
  frames.cpp
  sampling.cpp
  series.cpp)
target_link_libraries(wigner_observables PUBLIC wigner_core)
