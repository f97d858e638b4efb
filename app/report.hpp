#pragma once

// report.html is made from the stored files alone, so `wigner_sim report` gives the same page.

#include <filesystem>

#include "app/console.hpp"

namespace wigner {

/// For the run or the sweep in this directory. Returns the path of the page.
/// Throws an InputError if the results cannot be read, or else a RunError.
std::filesystem::path write_report(const std::filesystem::path& directory);

/// After a run or a sweep, whose results are whole without a page: a failure is only a warning.
bool write_closing_report(const std::filesystem::path& directory, Console& console);

}  // namespace wigner
