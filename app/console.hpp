#pragma once

#include "app/stop_request.hpp"
#include "input/config.hpp"
#include "simulation/accuracy/memory_runner.hpp"

namespace wigner {

enum class Verbosity : std::uint8_t { all, warnings_only, progress_only };

/// Takes a "note", a "warning" or an "error"; "progress" or "building" with the share that is done;
/// or the "directory" of the results.
using MessageSink =
    std::function<void(std::string_view kind, const std::string& text, double done)>;

/// On standard error: as plain lines, or with WIGNER_SIM_MESSAGES=json as an object each.
void print_message(std::string_view kind, const std::string& text, double done = 0);

/// Words what a simulation finds and how far it has come.
class Console : public Observer {
 public:
  /// Without a sink it prints: progress as a bar on a terminal, and as ever rarer lines in a log.
  explicit Console(Verbosity given, const StopRequest* stop = nullptr, MessageSink sink = nullptr);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override { clear_progress(); }

  void note(const std::string& text);
  void warning(const std::string& text);
  void error(const std::string& text);
  void results_are_in(const std::filesystem::path& directory);
  /// Holds the notes and the warnings of a config until it has passed its checks.
  void announce(const config::Config& config);
  void release_announcements();

  [[nodiscard]] bool wants_progress() const;
  void show_progress(double done, const std::string& details, std::string_view kind = "progress");
  void clear_progress();

  [[nodiscard]] virtual std::optional<std::string> stop_reason() const {
    return stop_ != nullptr ? stop_->reason() : std::nullopt;
  }

  /// Says which run of a search the events to come are of.
  void on_trial(const accuracy::Trial& trial);
  void end_search() { trial_.reset(); }

  void on_setup(const Setup& setup) override;
  void on_building(double done, const std::string& status) override;
  void on_finding(const Finding& finding) override;
  void on_start(const Simulation& simulation) override;
  void on_progress(Simulation& simulation) override;
  bool wants_stop() override { return stop_reason().has_value(); }

  Verbosity verbosity;

 private:
  void send(std::string_view kind, const std::string& text);

  const StopRequest* stop_;
  MessageSink sink_;
  bool is_terminal_;
  bool bar_is_shown_ = false;
  Stopwatch stopwatch_;
  double next_progress_seconds_;
  Stopwatch since_start_;
  Step first_step_ = 0;
  std::optional<accuracy::Trial> trial_;
  std::set<std::string> said_;  ///< By the trials so far.
  std::vector<std::string> held_notes_;
  std::vector<std::string> held_warnings_;
};

/// Makes the runs of a search in memory, and shows them.
class ConsoleRunner : public MemoryRunner {
 public:
  explicit ConsoleRunner(Console& console) : MemoryRunner({&console}), console_(console) {}
  ConsoleRunner(const ConsoleRunner&) = delete;
  ConsoleRunner& operator=(const ConsoleRunner&) = delete;
  ~ConsoleRunner() override { console_.end_search(); }

  void note(const std::string& text) override { console_.note(text); }

 private:
  void on_trial(const accuracy::Trial& trial) override { console_.on_trial(trial); }

  Console& console_;
};

/// How a command has ended by the exception that is being handled.
struct CommandResult {
  ExitStatus status;
  std::string message;
};
CommandResult result_of_exception();

}  // namespace wigner
