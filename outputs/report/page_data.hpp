#pragma once

#include <string>

#include "outputs/report/content.hpp"

namespace wigner::report {

/// The content of a page as JSON for its scripts. No text in it can end a <script> element.
std::string page_data(const Page& page);

}  // namespace wigner::report
