#pragma once

// Both the host compiler and NVRTC read this file.

namespace wigner {

/// The type of the state and its spectra. Coordinates, phases and sums are double, whatever it is.
using Real = double;

}  // namespace wigner
