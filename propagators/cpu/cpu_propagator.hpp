#pragma once

#include <memory>

#include "propagators/propagator.hpp"

namespace wigner {

/// FFTW and OpenMP, on as many threads as OpenMP is set to use. Takes any problem.
std::unique_ptr<Propagator> make_cpu_propagator(Problem problem);

/// The main memory that it needs: the state and its tables of factors.
double cpu_bytes(const Problem& problem);

}  // namespace wigner
