#pragma once

#include "core/description.hpp"
#include "outputs/hdf5_reader.hpp"
#include "outputs/report/content.hpp"

namespace wigner::report {

/// As many of the frames of projections.h5 as fit their budget, evenly spaced.
Film read_film(const Hdf5Reader& projections, const Description& description);

}  // namespace wigner::report
