add_library(wigner_observables STATIC
  edges.cpp
  frames.cpp
  grid_watch.cpp
  health.cpp
  multiplied_out.cpp
  sampling.cpp
  series.cpp
  series_watch.cpp
  speeds.cpp
  steady_state.cpp)
target_link_libraries(wigner_observables PUBLIC wigner_core)
