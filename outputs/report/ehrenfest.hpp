#pragma once

#include "core/description.hpp"
#include "outputs/hdf5_reader.hpp"
#include "outputs/report/content.hpp"

namespace wigner::report {

/// The rate of change of each mean beside what Ehrenfest's theorem says it is. Each of its curves,
/// two for each axis, has no more than `most_points`.
Section check_ehrenfest(const Hdf5Reader& observables, const Description& description,
                        Index most_points);

}  // namespace wigner::report
