add_library(wigner_observables STATIC
  edges.cpp
  frames.cpp
  multiplied_out.cpp
  series.cpp
  health/grid_monitor.cpp
  health/series_monitor.cpp
  health/speeds.cpp)
target_link_libraries(wigner_observables PUBLIC wigner_physics)
