#pragma once

#include "propagators/propagator.hpp"

namespace wigner {

/// FFTW and OpenMP, on as many threads as OpenMP is set to use. Takes any problem.
Backend cpu_backend();

/// The main memory that it needs: the state and its tables of factors.
double cpu_bytes(const Problem& problem);

}  // namespace wigner
