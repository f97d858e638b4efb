#pragma once

#include <memory>

#include "propagators/state.hpp"

namespace wigner {

/// A state in main memory.
std::unique_ptr<State> make_cpu_state(const Grid& grid, Precision precision);

}  // namespace wigner
