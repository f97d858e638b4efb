#pragma once

#include <string>
#include <vector>

#include "app/sweep/records.hpp"

namespace wigner::sweep {

/// "12 runs, over parameters.coupling (4) and time.end (3)"
std::string describe(const config::Sweep& sweep);

/// "10 finished, 2 failed"
std::string count_endings(const std::vector<Record>& records);

/// The lines of a summary that say what these runs were made on, and what went wrong in them.
std::string list_runs(const config::Sweep& sweep, const std::vector<Record>& records);

}  // namespace wigner::sweep
