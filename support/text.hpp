#pragma once

// Pieces of messages.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wigner {

/// "1.5 GiB"
std::string format_bytes(double bytes);

/// "6.31 ms", "42 s", "3 min 05 s", "2 h 10 min"
std::string format_duration(double seconds);

/// "1 frame", "2 frames"
std::string format_count(std::int64_t count, std::string_view noun);

/// "a, b and c", with `conjunction` for "and".
std::string format_list(const std::vector<std::string>& items, std::string_view conjunction);

/// "  label      content", as summaries have them.
std::string labelled_line(std::string_view label, std::string_view content);

std::vector<std::string> lines_of(const std::string& text);

/// Of its ASCII letters.
std::string lower_case(std::string_view text);

/// The candidate that `word` is most likely a misspelling of, if any is near enough.
std::optional<std::string> nearest_word(std::string_view word,
                                        const std::vector<std::string>& candidates);

}  // namespace wigner
