#pragma once

#include "app/options.hpp"
#include "app/sweep/plan.hpp"
#include "outputs/sweep_directory.hpp"

namespace wigner::sweep {

/// A job array that makes the runs of the frozen config in this directory. Throws an InputError.
std::string slurm_script(const Plan& plan, const SweepDirectory& directory, const Options& options,
                         const SweepOptions& sweep_options);

/// If --tasks is above Slurm's usual limit.
std::optional<std::string> note_on_array_size(const Plan& plan, const SweepOptions& sweep_options);

/// As one word of a shell command.
std::string shell_word(const std::string& text);

}  // namespace wigner::sweep
