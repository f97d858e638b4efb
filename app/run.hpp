#pragma once

#include "app/console.hpp"
#include "outputs/run_output.hpp"

namespace wigner {

enum class Report : std::uint8_t { none, at_the_end };

struct Outcome {
  Ending ending = Ending::finished;
  HealthLog health;
  std::string summary;  ///< Empty for a run that was to be resumed and is complete.

  /// Throws a RunError if health.action has stopped the run.
  [[nodiscard]] ExitStatus exit_status() const;
};

/// One run into the directory of its config, from the checks to the last file. Throws an InputError
/// before anything is written, or else a RunError.
Outcome run(config::Config& config, OldResults old_results, Report report, Console& console,
            Observer* other = nullptr);

/// After a run or a sweep, whose results are whole without a page: a failure is only a warning.
bool write_closing_report(const std::filesystem::path& directory, Console& console);

/// What a run prints at its end, but for the lines of the report and the warnings.
std::string summarize(const Simulation& simulation, Ending ending, const std::string& stop_reason,
                      double seconds, const std::string& directory, const Counts& counts);

}  // namespace wigner
