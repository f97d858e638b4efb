#pragma once

#include <span>
#include <string>

#include "core/embedded_file.hpp"
#include "outputs/report/content.hpp"

namespace wigner::report {

/// Those of web/, which the build embeds.
std::span<const EmbeddedFile> web_files();

/// One HTML file that needs nothing else.
std::string to_html(const Page& page);

}  // namespace wigner::report
