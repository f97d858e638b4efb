#pragma once

#include "core/description.hpp"
#include "outputs/hdf5_reader.hpp"
#include "outputs/report/content.hpp"
#include "outputs/sweep_file.hpp"

namespace wigner::report {

/// As much of sweep.h5 as fits its budget: first the times are thinned, and then the runs.
/// `first_run` gives the scales of the charts.
SweepContent read_sweep(const Hdf5Reader& file, const SweepLayout& layout,
                        const Description& first_run);

}  // namespace wigner::report
