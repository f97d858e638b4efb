#pragma once

#include "core/grid.hpp"
#include "input/value.hpp"

namespace wigner::config {

inline constexpr Index most_runs = 100'000;

struct SweptKey {
  std::string key;
  std::vector<Scalar> values;  ///< Numbers or strings.
  std::string origin;
  std::vector<double> numbers;  ///< What the values stand for; empty if any is no plain number.
};

/// What [sweep] says.
struct SweepTable {
  bool is_zip = false;
  std::vector<SweptKey> keys;

  [[nodiscard]] Index count() const;

  /// What a run has in the place of the base values, in the order of `keys`.
  [[nodiscard]] std::vector<Setting> settings_of(Index run) const;
};

/// Removes [sweep] from the settings, and reads it. Empty if there is none. Whether a value suits
/// its key shows only in the config of its run. Throws an InputError.
std::optional<SweepTable> take_sweep_table(std::vector<Setting>& settings,
                                           const std::string& file_name);

}  // namespace wigner::config
