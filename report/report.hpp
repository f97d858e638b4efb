#pragma once

// report.html is made from the stored files alone, so `wigner_sim report` gives the same page.

#include <filesystem>

namespace wigner {

/// For the run or the sweep in this directory. Returns the path of the page.
/// Throws an InputError if the results cannot be read, or else a RunError.
std::filesystem::path write_report(const std::filesystem::path& directory);

}  // namespace wigner
