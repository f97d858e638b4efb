#pragma once

#include <string>
#include <vector>

namespace wigner {

std::string program_version();

/// The main memory that this process can still take, within any limit of its job or container.
double available_memory();

/// OpenMP's number, but no more than the CPU quota of a container unless OMP_NUM_THREADS gives it.
int default_threads();

/// The CPUs to which OpenMP binds its threads, place by place. Empty if it binds none.
std::vector<int> cpus_of_places();

/// Moves the calling thread to where OpenMP would bind this one of so many, if it binds any.
void bind_to_place(int thread, int threads);

/// The model of the processor.
std::string processor_name();

}  // namespace wigner
