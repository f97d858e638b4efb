#pragma once

// A worker is a process that makes one run after another on the same hardware, so that a crash
// costs only one run. It gets its settings, and then an order for each run.
//
// Small runs on a GPU make a batch: each has a thread and a queue of the card, so their kernels run
// side by side, and their setting up and writing overlap with the steps of the others.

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
inline constexpr const char* run_tag = "run";  ///< The GPU memory without which it gives up.
inline constexpr const char* batch_tag =
    "batch";  ///< The same, for a run that may have others beside it.
inline constexpr const char* check_tag = "check";  ///< Its Effort. It writes nothing.

/// A last part for a run that this sweep has begun before.
inline constexpr const char* again_tag = "again";

// A worker sends what a MessageSink takes, or else one of these, and what follows it. The number of
// the run comes last.
inline constexpr const char* ending_tag = "ending";  ///< The exit status, and any error.
inline constexpr const char* busy_tag = "busy";      ///< Why its GPU cannot take the run.
inline constexpr const char* alone_tag = "alone";    ///< Why the run cannot stay in the batch.

/// Is a worker, until its parent hangs up.
ExitStatus serve();
ExitStatus serve(const Channel& channel);
ExitStatus serve(const WorkerSetup& setup, const Channel& channel);

}  // namespace wigner::sweep
