#pragma once

// A worker is a process that makes one run after another on the same hardware, so that a crash
// costs only one run. It gets a briefing, and then an order for each run.

#include <filesystem>
#include <optional>

#include "app/commands.hpp"
#include "app/config/sweep.hpp"
#include "app/sweep/machine.hpp"
#include "core/channel.hpp"

namespace wigner::sweep {

inline constexpr const char* worker_argument = "--be-a-sweep-worker";

struct Briefing {
  config::Source source;
  std::filesystem::path directory;
  OldResults old_results = OldResults::refuse;
  std::optional<double> seconds_left;
  Seat seat;

  [[nodiscard]] Message to_message() const;
  static Briefing from(const Message& message);
};

// The first part of each order. The number of the run follows, and then one more part.
inline constexpr const char* run_tag = "run";      ///< The GPU memory without which it gives up.
inline constexpr const char* check_tag = "check";  ///< Its Patience. It writes nothing.

// The first part of each message from a worker, and what follows it.
inline constexpr const char* note_tag = "note";          ///< The text.
inline constexpr const char* warning_tag = "warning";    ///< The text.
inline constexpr const char* progress_tag = "progress";  ///< The share of the run that is done.
inline constexpr const char* ending_tag = "ending";      ///< The exit status, and any error.
inline constexpr const char* busy_tag = "busy";          ///< Why its GPU cannot take the run.

/// Is a worker, until its parent hangs up.
ExitStatus serve();

}  // namespace wigner::sweep
