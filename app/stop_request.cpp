#include "app/stop_request.hpp"

#include <atomic>
#include <csignal>

#include "simulation/team/team.hpp"

namespace wigner {
namespace {

std::atomic<int> caught_signal = 0;
static_assert(std::atomic<int>::is_always_lock_free, "a signal handler sets it");

void note_signal(int signal) { caught_signal = signal; }

/// One that reaches any process of a team stops them all.
int signal_of_any_process() {
  const Team* const team = Team::joined();
  return caught_signal != 0 || team == nullptr ? caught_signal.load()
                                               : team->processes().signal_of_others();
}

std::optional<std::string> name_of_caught_signal() {
  switch (signal_of_any_process()) {
    case SIGINT: return "SIGINT";
    case SIGTERM: return "SIGTERM";
    case SIGUSR1: return "SIGUSR1";
    default: return std::nullopt;
  }
}

}  // namespace

StopRequest::StopRequest(std::optional<double> most_seconds) : most_seconds_(most_seconds) {
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
    struct sigaction action{};
    action.sa_handler = note_signal;
    action.sa_flags = static_cast<int>(SA_RESTART | (signal == SIGINT ? SA_RESETHAND : 0));
    ::sigaction(signal, &action, nullptr);
  }
  if (const Team* const team = Team::joined()) team->processes().own_signal = &caught_signal;
}

std::optional<std::string> StopRequest::reason() const {
  if (most_seconds_ && stopwatch_.seconds() >= *most_seconds_) return "--max-walltime";
  return name_of_caught_signal();
}

std::optional<double> StopRequest::seconds_left() const {
  if (!most_seconds_) return std::nullopt;
  return *most_seconds_ - stopwatch_.seconds();
}

bool StopRequest::is_signalled() { return signal_of_any_process() != 0; }

void StopRequest::throw_if_signalled() {
  if (const auto name = name_of_caught_signal()) {
    throw Interrupted("stopped by " + *name + " before the first step");
  }
}

}  // namespace wigner
