#pragma once

#include <span>

#include "report/content.hpp"
#include "support/embedded_file.hpp"

namespace wigner::report {

/// Those of web/, which the build embeds.
std::span<const EmbeddedFile> web_files();

/// One HTML file that needs nothing else.
std::string to_html(const Page& page);

/// The content of a page as JSON for its scripts. No text in it can end a <script> element.
std::string page_data(const Page& page);

}  // namespace wigner::report
