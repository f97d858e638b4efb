#pragma once

// How the axes of the charts are named and scaled.

#include <string>
#include <string_view>

#include "core/description.hpp"

namespace wigner::report {

/// "p_{x}"
std::string label_of(Axis axis);

/// The least range of a chart of this series. A mean that is zero by symmetry then shows as a flat
/// line, and not as its rounding.
double least_span_of(std::string_view series, const Description& description);

}  // namespace wigner::report
