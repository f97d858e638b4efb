#pragma once

#include "app/console.hpp"
#include "outputs/run_output.hpp"

namespace wigner {

enum class Report : std::uint8_t { none, at_the_end };

/// Starts the error of a run whose results are whole, but not within the tolerance.
inline constexpr std::string_view inaccurate_label = "the results are kept, but are inaccurate: ";

struct Outcome {
  Ending ending = Ending::finished;
  HealthLog health;
  std::string summary;    ///< Empty for a run that was to be resumed and is complete.
  std::string shortfall;  ///< Empty unless it is inaccurate.

  /// Throws a RunError if it is inaccurate, or health.action has stopped it.
  [[nodiscard]] ExitStatus exit_status() const;
};

/// One run into the directory of its config, from the checks to the last file. Throws an InputError
/// before anything is written, or else a RunError.
Outcome run(config::Config& config, OldResults old_results, Report report, Console& console,
            Observer* other = nullptr);

/// After a run or a sweep, whose results are whole without a page: a failure is only a warning.
bool write_closing_report(const std::filesystem::path& directory, Console& console);

/// What a run prints at its end, but for the lines of the report and the warnings.
std::string summarize(const Simulation& simulation, Ending ending,
                      const std::optional<accuracy::Verdict>& verdict,
                      const std::string& stop_reason, double seconds, const std::string& directory,
                      const Counts& counts);

}  // namespace wigner
