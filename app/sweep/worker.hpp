#pragma once

// A worker is a process that makes one run after another on the same hardware, so that a crash
// costs only one run. It gets its settings, and then an order for each run.

#include "app/options.hpp"
#include "app/sweep/machine.hpp"
#include "support/subprocess.hpp"

namespace wigner::sweep {

inline constexpr const char* worker_argument = "--be-a-sweep-worker";

struct WorkerSetup {
  config::Source source;
  std::filesystem::path directory;
  OldResults old_results = OldResults::refuse;
  std::optional<double> seconds_left;
  Slot slot;

  [[nodiscard]] Message to_message() const;
  static WorkerSetup from(const Message& message);
};

// The first part of each order. The number of the run follows, and then one more part.
inline constexpr const char* run_tag = "run";      ///< The GPU memory without which it gives up.
inline constexpr const char* check_tag = "check";  ///< Its Effort. It writes nothing.

// A worker sends what a MessageSink takes, or else one of these, and what follows it.
inline constexpr const char* ending_tag = "ending";  ///< The exit status, and any error.
inline constexpr const char* busy_tag = "busy";      ///< Why its GPU cannot take the run.

/// Is a worker, until its parent hangs up.
ExitStatus serve();

}  // namespace wigner::sweep
