#pragma once

// Which keys may change when a run is resumed. Keys are compared by what they mean, so comments,
// spacing and parameters that the physics does not use make no difference.

#include "input/config.hpp"

namespace wigner::config {

/// Throws a KeyError for the first key that would make this another run than the stored one.
/// Paths are not compared, as a file counts by its content.
void require_same_run(const Config& config, const Config& stored);

/// Likewise for the keys that say what is stored, which a finished run can no longer follow.
void require_same_output(const Config& config, const Config& stored);

/// For a simulation that goes on under another config: refuses a change that acts only on the
/// start. The step stays, or else is exactly the one given.
void prepare_update(Config& next, const Config& current);

/// Gives the intervals that the config leaves out their stored values.
void keep_stored_intervals(Config& config, const Config& stored);

/// Gives the config what the solver has chosen for the stored run, if `as_given` shows that the two
/// asked for the same. An empty one is taken to. A tolerance that is left out stays "off" if it
/// was.
void take_over_choices(Config& config, const Config& stored, const std::string& as_given);

}  // namespace wigner::config
