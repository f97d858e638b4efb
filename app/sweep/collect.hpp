#pragma once

#include <vector>

#include "app/sweep/records.hpp"

namespace wigner::sweep {

/// Writes sweep.h5 from the finished ones of all runs. What it already has of any other stays. One
/// that cannot be read from either place becomes a failure.
/// Returns what the summary says of the file.
std::string collect(const config::Sweep& sweep, const SweepDirectory& directory,
                    std::vector<Record>& records, Console& console);

}  // namespace wigner::sweep
