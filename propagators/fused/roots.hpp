#pragma once

#include <complex>

#include "core/grid.hpp"
#include "core/precision.hpp"

namespace wigner::fused {

/// exp(-2 pi i k/order), with parts that this precision holds exactly.
///
/// A transform there and back undoes any error in the angle of a root. An error in its size acts
/// alike at every step, and heats the state. So in single precision this gives up a little of the
/// angle for a size much nearer to 1 than rounding would leave.
std::complex<double> root_of_unity(Index k, Index order, Precision precision);

}  // namespace wigner::fused
