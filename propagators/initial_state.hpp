#pragma once

#include <string>
#include <vector>

#include "core/description.hpp"

namespace wigner {

struct InitialState {
  Expression w;  ///< Its sum over the grid, times the cell volume, is 1.
  std::vector<std::string> warnings;
};

/// Warns if the box cuts the state off, the grid cannot resolve it, or it is no quantum state.
/// Throws a KeyError if the grid misses it altogether.
InitialState make_initial_state(const Packet& packet, const Grid& grid, double hbar);

}  // namespace wigner
