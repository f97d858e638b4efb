#pragma once

#include "input/config.hpp"

namespace wigner::config {

/// A config as the runs that its [sweep] makes. Every fault is an InputError.
class Sweep {
 public:
  explicit Sweep(Source source);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const SweepTable& table() const { return table_; }
  [[nodiscard]] Index count() const { return table_.count(); }

  [[nodiscard]] Config config_of(Index run) const;

  /// "12 runs, over parameters.coupling (4) and time.end (3)"
  [[nodiscard]] std::string summary() const;
  /// "run 3 (parameters.coupling = 0.1)"
  [[nodiscard]] std::string label(Index run) const;

  /// Runs `work`, and says in any InputError of it which run is meant.
  auto for_run(Index run, auto work) const {  // NOLINT(modernize-use-nodiscard): it may be void
    try {
      return work();
    } catch (const InputError& error) {
      throw InputError(std::string(error.what()) + "\n    in " + label(run));
    }
  }

  /// Throws if --set gives a base value that no run would have.
  void require_overrides_used() const;

  [[nodiscard]] bool has_base_value(const std::string& key) const;

  /// A config of the same runs that needs no overrides, and names no directory for its results.
  [[nodiscard]] std::string frozen_text() const;

  /// A key in which they differ, unless it says no more than how and where they run.
  [[nodiscard]] std::optional<std::string> difference_from(const Sweep& other) const;

 private:
  Source source_;
  std::vector<Setting> given_;  ///< With paths in full.
  std::vector<Setting> base_;
  SweepTable table_;
};

}  // namespace wigner::config
