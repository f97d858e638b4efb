#pragma once

#include <vector>

#include "core/description.hpp"
#include "outputs/hdf5_reader.hpp"
#include "outputs/report/content.hpp"

namespace wigner::report {

/// The charts under the projections of a run.
std::vector<Section> read_sections(const Hdf5Reader& observables, const Hdf5Reader& projections,
                                   const Description& description);

}  // namespace wigner::report
