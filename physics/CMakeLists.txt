add_library(wigner_physics STATIC
  description.cpp
  equation.cpp
  events.cpp
  findings.cpp
  linear.cpp
  linear_motion.cpp
  preparation.cpp
  quadratures.cpp
  sampling_checks.cpp
  steady_state_checks.cpp
  term_checks.cpp
  terms/environment.cpp
  terms/hamiltonian.cpp
  terms/jumps.cpp
  terms/magnetic_field.cpp
  terms/mixed.cpp)
target_link_libraries(wigner_physics PUBLIC wigner_core)
