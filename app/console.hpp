#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace wigner {

/// Seconds since it was made.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Messages and progress, on standard error. When quiet, only warnings and errors.
class Console {
 public:
  explicit Console(bool quiet);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { clear_progress(); }

  void note(std::string_view text);
  void warning(const std::string& text);

  /// All the warnings so far.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// A bar on a terminal, and ever rarer plain lines in a log.
  void show_progress(double done, std::string_view details);
  void clear_progress();

 private:
  Stopwatch stopwatch_;
  bool quiet_;
  bool terminal_;
  bool bar_is_shown_ = false;
  double next_progress_seconds_;
  std::vector<std::string> warnings_;
};

void print_error(std::string_view text);

}  // namespace wigner
