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
  virtual ~Console() { clear_progress(); }

  virtual void note(std::string_view text);
  virtual void warning(const std::string& text);

  /// All the warnings so far.
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// A bar on a terminal, and ever rarer plain lines in a log.
  virtual void show_progress(double done, std::string_view details);

  /// Likewise, for the work before the first step.
  virtual void show_set_up(double done, std::string_view details) { show_progress(done, details); }

  [[nodiscard]] virtual bool wants_progress() const;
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
