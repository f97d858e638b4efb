#pragma once

// How the axes of the charts are named and scaled.

#include <string>
#include <string_view>

#include "core/description.hpp"
#include "outputs/report/content.hpp"

namespace wigner::report {

/// "p_{x}"
std::string label_of(Axis axis);

/// Whether it is an edge weight or a spectral tail.
bool is_of_the_watch(std::string_view series);

/// A series that is zero by symmetry shows as a flat line, and not as its rounding.
ChartAxis axis_for(std::string_view series, const Description& description);

}  // namespace wigner::report
