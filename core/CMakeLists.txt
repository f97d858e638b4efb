add_library(wigner_core STATIC
  grid.cpp
  mean_field.cpp
  parallel.cpp
  points.cpp
  scheme.cpp
  shifts.cpp
  timeline.cpp
  expression/bounds.cpp
  expression/complex.cpp
  expression/cuda_emitter.cpp
  expression/derivative.cpp
  expression/evaluator.cpp
  expression/expression.cpp
  expression/features.cpp
  expression/lexer.cpp
  expression/operation.cpp
  expression/overflow.cpp
  expression/parser.cpp
  expression/polynomial.cpp
  expression/sampling.cpp
  expression/separation.cpp
  expression/simplify.cpp
  expression/slope.cpp
  expression/smoothing.cpp
  expression/table.cpp
  expression/tape.cpp)
target_link_libraries(wigner_core PUBLIC wigner_support)
