#pragma once

#include <string>
#include <vector>

namespace wigner {

/// The main memory that this process can still take, within any limit of its job or container.
double available_memory();

/// Makes the default number of threads no more than the CPU quota of a container, unless
/// OMP_NUM_THREADS gives one.
void keep_threads_within_quota();

/// The CPUs to which OpenMP binds its threads, place by place. Empty if it binds none.
std::vector<int> cpus_of_places();

/// The model of the processor, in ASCII.
std::string processor_name();

}  // namespace wigner
