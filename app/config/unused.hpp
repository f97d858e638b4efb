#pragma once

#include "app/config/config.hpp"

namespace wigner::config {

/// Adds to the config a note or a warning for each of its settings that has no effect.
void report_unused(const std::vector<Setting>& settings, Config& config);

}  // namespace wigner::config
