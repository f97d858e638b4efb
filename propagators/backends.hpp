#pragma once

#include "propagators/fused/passes.hpp"

namespace wigner {

/// FFTW, on as many threads as OpenMP is set to use. Takes any problem.
Backend cpu_backend();

/// The main memory that it needs: the state and its tables of factors.
double cpu_bytes(const Problem& problem);

/// A state in main memory.
std::unique_ptr<LocalState> make_cpu_state(const Grid& grid, Precision precision,
                                           const BorrowedMemory& memory = {});

/// cuFFT's real transforms around generated kernels. Takes any problem.
Backend cufft_backend(gpu::Device& device);

/// The most device memory that it needs. Asks nothing of cuFFT, so it works without a GPU.
double cufft_bytes(const Problem& problem);

/// Our own transforms, with one pass over the state for each axis that a stage transforms apart.
/// Takes the problems for which `plan_fused` has a plan, and throws a KeyError for any other.
Backend fused_backend(gpu::Device& device);

/// The device memory that it needs.
double fused_bytes(const Problem& problem, const FusedPlan& plan);

/// The part of that which is `GpuState::scratch`.
std::size_t fused_scratch_bytes(const FusedPlan& plan);

}  // namespace wigner
