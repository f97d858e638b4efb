#include "app/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <iostream>

#include "physics/checks.hpp"
#include "simulation/team/team.hpp"
#include "support/text.hpp"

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

bool prints_json() {
  const char* const format = std::getenv("WIGNER_SIM_MESSAGES");
  return format != nullptr && std::string_view(format) == "json";
}

}  // namespace

void print_message(std::string_view kind, const std::string& text, double done) {
  using Json = nlohmann::json;
  std::cerr << (prints_json() ? Json{{"kind", kind}, {"text", text}, {"done", done}}.dump(
                                    -1, ' ', false, Json::error_handler_t::replace)
                              : fmt::format("{}: {}", kind, text)) +
                   '\n';
}

Console::Console(Verbosity given, const StopRequest* stop, MessageSink sink)
    : verbosity(given),
      stop_(stop),
      sink_(!sink && prints_json() ? print_message : std::move(sink)),
      is_terminal_(is_capable_terminal()),
      next_progress_seconds_(is_terminal_ ? 0 : seconds_to_first_line) {
  if (sink_) next_progress_seconds_ = seconds_between_bars;
}

void Console::send(std::string_view kind, const std::string& text) {
  clear_progress();
  (sink_ ? sink_ : print_message)(kind, text, 0);
}

void Console::note(const std::string& text) {
  if (verbosity == Verbosity::all) send("note", text);
}

void Console::warning(const std::string& text) {
  if (verbosity != Verbosity::progress_only) send("warning", text);
}

void Console::error(const std::string& text) { send("error", text); }

void Console::results_are_in(const std::filesystem::path& directory) {
  if (sink_) send("directory", directory.string());
}

void Console::announce(const config::Config& config) {
  held_notes_ = config.notes;
  for (const std::string& text : config.unused) {
    if (std::ranges::count(held_notes_, text) == 0) held_notes_.push_back(text);
  }
  held_warnings_ = config.warnings;
}

void Console::release_announcements() {
  for (const std::string& text : std::exchange(held_notes_, {})) note(text);
  for (const std::string& text : std::exchange(held_warnings_, {})) warning(text);
}

void Console::on_trial(const accuracy::Trial& trial) {
  trial_ = trial;
  since_start_ = {};
  first_step_ = -1;
}

/// What the search will mend is no reason to doubt its results.
void Console::on_finding(const Finding& finding) {
  if (trial_ && (trial_->role != accuracy::Role::main ||
                 (trial_->may_give_up && accuracy::is_mendable(finding))))
    return;
  if (!trial_ || said_.insert(describe(finding)).second) warning(describe(finding));
}

void Console::on_setup(const Setup& setup) {
  release_announcements();
  if (verbosity == Verbosity::all && (!trial_ || trial_->role == accuracy::Role::main)) {
    const std::optional<std::string> text = note_on_equilibrium(setup.description);
    if (text && said_.insert("equilibrium").second) note(*text);
    if (const Team* const team = Team::joined(); team != nullptr && team->processes().count > 1) {
      const std::string how =
          note_on_sharing(setup.choice, setup.description.grid, team->processes().count);
      if (said_.insert(how).second) note(how);
    }
  }
  const Compute& asked = setup.description.compute;
  if (asked.propagator || (trial_ && trial_->role != accuracy::Role::main)) return;
  const std::string choice = fmt::format("auto chose the {} propagator, because {}",
                                         name_of(setup.choice.kind), setup.choice.reason());
  if (trial_ && !said_.insert(choice).second) return;
  note(choice);
  if (setup.choice.kind == PropagatorKind::cpu && asked.device != 0)
    note("compute.device has no effect, as no GPU is used");
}

void Console::on_building(double done, const std::string& status) {
  StopRequest::throw_if_signalled();
  show_progress(done, trial_ && !trial_->label.empty() ? trial_->label + ": " + status : status,
                "building");
}

void Console::on_start(const Simulation& simulation) {
  if (trial_ && first_step_ >= 0) return;  // A companion advances from frame to frame.
  since_start_ = {};
  first_step_ = simulation.progress().step;
}

void Console::on_progress(Simulation& simulation) {
  const Step step = simulation.progress().step;
  const Step steps = (trial_ ? trial_->description.timeline : simulation.progress().timeline).steps;
  const std::string label = trial_ && !trial_->label.empty() ? trial_->label + ": " : "";
  if (!wants_progress() || step == first_step_) return;
  const double rate = static_cast<double>(step - first_step_) / since_start_.seconds();
  const double seconds_left = std::round(static_cast<double>(steps - step) / rate);
  show_progress(
      static_cast<double>(step) / static_cast<double>(steps),
      fmt::format("{}step {}/{}  t = {:.4g}  {:.{}f} steps/s  {} left", label, step, steps,
                  simulation.time(), rate, rate < 100 ? 2 : 0, format_duration(seconds_left)));
}

bool Console::wants_progress() const {
  return verbosity != Verbosity::warnings_only && stopwatch_.seconds() >= next_progress_seconds_;
}

void Console::show_progress(double done, const std::string& details, std::string_view kind) {
  if (!wants_progress()) return;
  const double seconds = stopwatch_.seconds();
  next_progress_seconds_ =
      seconds + (sink_ || is_terminal_ ? seconds_between_bars
                                       : std::min(2 * seconds, most_seconds_between_lines));
  if (sink_) {
    sink_(kind, details, done);
    return;
  }
  const std::string status = fmt::format("{:3}%  {}", static_cast<int>(100 * done), details);
  if (!is_terminal_) {
    print_message("progress", status);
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
}

void Console::clear_progress() {
  if (bar_is_shown_) std::cerr << "\r\x1b[K";
  bar_is_shown_ = false;
}

CommandResult result_of_exception() {
  try {
    throw;
  } catch (const Interrupted& interruption) {
    return {ExitStatus::stopped, interruption.what()};
  } catch (const InputError& error) {
    return {ExitStatus::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {ExitStatus::failed, "out of memory; use fewer points"};
  } catch (const std::exception& error) {
    return {ExitStatus::failed, error.what()};
  }
}

}  // namespace wigner
