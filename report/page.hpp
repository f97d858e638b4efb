#pragma once

#include <span>

#include "report/content.hpp"
#include "support/embedded_file.hpp"

namespace wigner::report {

// Arrays as text, which web/packing.js reads: zlib's format in base64.

/// The most that a double takes.
inline constexpr double packed_double_bytes = 11;

std::string pack_doubles(std::span<const double> values);

/// Values are stored as multiples of their peak over this.
inline constexpr int top_level = 4095;

/// Stores the differences between neighbours, all low bytes before all high ones, as smooth
/// pictures then compress several times better.
std::string pack_levels(std::span<const std::int16_t> levels);

/// Those of web/, which the build embeds.
std::span<const EmbeddedFile> web_files();

/// One HTML file that needs nothing else.
std::string to_html(const Page& page);

/// The content of a page as JSON for its scripts. No text in it can end a <script> element.
std::string page_data(const Page& page);

}  // namespace wigner::report
