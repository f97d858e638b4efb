#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "outputs/results_directory.hpp"
#include "support/text.hpp"

namespace wigner::report {
namespace {

// These count bytes of HTML.
constexpr std::size_t longest_config = 200'000;
constexpr std::size_t longest_line = 1000;
constexpr std::size_t most_warnings = 100;

/// Cut between two characters if it is too long.
std::string escaped(std::string_view text, std::size_t longest = longest_line) {
  std::string html;
  for (const char byte : text) {
    const bool continues_a_character = (static_cast<unsigned char>(byte) & 0xc0) == 0x80;
    if (html.size() >= longest && !continues_a_character) return html + " … (cut short)";
    switch (byte) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      default: html += byte;
    }
  }
  return html;
}

std::string list_items(std::span<const std::string> lines) {
  std::string html;
  for (const std::string& line : lines) html += fmt::format("<li>{}</li>\n", escaped(line));
  return html;
}

/// Each of the files with this ending, as an element of its own.
std::string elements(std::string_view tag, std::string_view ending) {
  std::string html;
  for (const auto& [path, text] : web_files()) {
    if (std::string_view(path).ends_with(ending))
      html += fmt::format("<{0}>\n{1}</{0}>\n", tag, text);
  }
  return html;
}

/// Replaces each {{name}} of the template, and never looks at what it has put there.
std::string fill(std::string_view rest, const std::map<std::string_view, std::string>& fields) {
  std::string html;
  for (std::size_t open = 0; (open = rest.find("{{")) != std::string_view::npos;) {
    const std::size_t close = rest.find("}}", open);
    html += rest.substr(0, open);
    html += fields.at(rest.substr(open + 2, close - open - 2));
    rest.remove_prefix(close + 2);
  }
  return html.append(rest);
}

}  // namespace

std::string to_html(const Page& page) {
  const std::size_t count = page.warnings.size();
  std::string verdict =
      count == 0 ? "No warnings" : format_count(std::ssize(page.warnings), "warning");
  if (count > most_warnings)
    verdict += fmt::format(", of which these are the first {}", most_warnings);

  const auto skeleton = std::ranges::find_if(web_files(), [](const EmbeddedFile& file) {
    return std::string_view(file.path).ends_with(".html");
  });
  return fill(skeleton->text,
              {{"heading", std::string(report_heading)},
               {"title", escaped(page.title)},
               {"facts", list_items(page.facts)},
               {"health", count == 0 ? "sound" : "doubtful"},
               {"verdict", verdict},
               {"warnings", list_items({page.warnings.data(), std::min(count, most_warnings)})},
               {"config", escaped(page.config, longest_config)},
               {"data", page_data(page)},
               {"style", elements("style", ".css")},
               {"scripts", elements("script", ".js")}});
}

}  // namespace wigner::report
