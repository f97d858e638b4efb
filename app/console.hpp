#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/stopwatch.hpp"

namespace wigner {

enum class Verbosity : std::uint8_t { all, warnings_only, progress_only };

/// Messages and progress, on standard error.
class Console {
 public:
  explicit Console(Verbosity verbosity);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear_progress(); }

  void note(std::string_view text);
  void warning(const std::string& text);

  /// All the warnings so far.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// A bar on a terminal, and ever rarer plain lines in a log.
  void show_progress(double done, std::string_view details);
  [[nodiscard]] bool wants_progress() const;
  void clear_progress();

 private:
  Stopwatch stopwatch_;
  Verbosity verbosity_;
  bool terminal_;
  bool bar_is_shown_ = false;
  double next_progress_seconds_;
  std::vector<std::string> warnings_;
};

void print_note(std::string_view text);
void print_error(std::string_view text);

}  // namespace wigner
