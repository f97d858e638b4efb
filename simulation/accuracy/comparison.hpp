#pragma once

#include "simulation/accuracy/search.hpp"

namespace wigner::accuracy {

/// The errors of a main trial, and how many times what is allowed comes from each source.
struct Comparison {
  Errors errors;
  double step_excess = 0;
  double grid_excess = 0;
  bool is_rough = false;  ///< The state meets a jump or a kink, so all converges slowly.
};

/// Runs companions until they show that the errors are allowed, or where they come from. Empty if
/// one was stopped.
std::optional<Comparison> compare(const Attempt& attempt, const Trial& main, Runner& runner);

}  // namespace wigner::accuracy
