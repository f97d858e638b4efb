#pragma once

#include <string>

namespace wigner {

/// The main memory that this process can still take, within any limit of its job or container.
double available_memory();

/// The model of the processor, in ASCII.
std::string processor_name();

}  // namespace wigner
