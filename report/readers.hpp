#pragma once

#include "hdf5/reader.hpp"
#include "observables/frames.hpp"
#include "outputs/sweep_file.hpp"
#include "physics/equation.hpp"
#include "report/content.hpp"

namespace wigner::report {

/// The charts under the projections of a run.
std::vector<Section> read_sections(const Hdf5Reader& observables, const Hdf5Reader& projections,
                                   const Description& description);

/// The rate of change of each mean beside what Ehrenfest's theorem says it is. Each of its curves,
/// two for each axis, has no more than `most_points`.
Section check_ehrenfest(const Hdf5Reader& observables, const Description& description,
                        Index most_points);

/// The Fourier transform of a correlation, where it is not negligible.
Chart spectrum_of(const std::string& name, const Hdf5Reader& observables, Index most_points);

/// As many of the frames of projections.h5 as fit their budget, evenly spaced.
Animation read_animation(const Hdf5Reader& projections, const Description& description);

/// As much of sweep.h5 as fits its budget: first the times are thinned, and then the runs.
/// `first_run` gives the scales of the charts.
SweepContent read_sweep(const Hdf5Reader& file, const SweepLayout& layout,
                        const Description& first_run);

// How the axes of the charts are named and scaled.
/// A series that is zero by symmetry shows as a flat line, and not as its rounding.
ChartAxis axis_for(std::string_view series, const Description& description);

}  // namespace wigner::report
