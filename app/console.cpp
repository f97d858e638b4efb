#include "app/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace wigner {
namespace {

constexpr double seconds_between_bars = 0.1;
constexpr double seconds_to_first_line = 5;
constexpr double most_seconds_between_lines = 600;

bool is_capable_terminal() {
  const char* const type = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) == 1 && (type == nullptr || std::string_view(type) != "dumb");
}

int terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console(Verbosity verbosity)
    : verbosity_(verbosity),
      terminal_(is_capable_terminal()),
      next_progress_seconds_(terminal_ ? 0 : seconds_to_first_line) {}

void Console::note(std::string_view text) {
  if (verbosity_ != Verbosity::all) return;
  clear_progress();
  print_note(text);
}

void Console::warning(const std::string& text) {
  warnings_.push_back(text);
  if (verbosity_ == Verbosity::progress_only) return;
  clear_progress();
  std::cerr << fmt::format("warning: {}\n", text);
}

bool Console::wants_progress() const {
  return verbosity_ != Verbosity::warnings_only && stopwatch_.seconds() >= next_progress_seconds_;
}

void Console::show_progress(double done, std::string_view details) {
  if (!wants_progress()) return;
  const double seconds = stopwatch_.seconds();
  const std::string status = fmt::format("{:3}%  {}", static_cast<int>(100 * done), details);
  if (!terminal_) {
    std::cerr << fmt::format("progress: {}\n", status);
    next_progress_seconds_ = seconds + std::min(2 * seconds, most_seconds_between_lines);
    return;
  }

  // A line that reaches the last column would wrap, and could not be redrawn.
  // The bar keeps its length as the numbers change, unless they need its room.
  const int room_for_status = std::max(66, static_cast<int>(status.size()) + 3);
  const int width = terminal_width() - 1;
  const int length = std::clamp(width - room_for_status, 2, 40);
  const auto filled = static_cast<int>(done * length);
  const std::string bar =
      fmt::format("[{}{}] {}", std::string(filled, '#'), std::string(length - filled, '.'), status);
  std::cerr << fmt::format("\r{}\x1b[K", bar.substr(0, width));
  bar_is_shown_ = true;
  next_progress_seconds_ = seconds + seconds_between_bars;
}

void Console::clear_progress() {
  if (bar_is_shown_) std::cerr << "\r\x1b[K";
  bar_is_shown_ = false;
}

void print_note(std::string_view text) { std::cerr << fmt::format("note: {}\n", text); }
void print_error(std::string_view text) { std::cerr << fmt::format("error: {}\n", text); }

}  // namespace wigner
