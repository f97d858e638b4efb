#pragma once

#include <vector>

#include "core/description.hpp"
#include "core/findings.hpp"

namespace wigner {

/// Warnings about the state that friction leads to: that the grid cannot hold or resolve it, or
/// that it breaks the uncertainty relation.
std::vector<Warning> check_steady_state(const Description& description);

}  // namespace wigner
