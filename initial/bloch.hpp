#pragma once

#include "initial/kinds.hpp"

namespace wigner::initial {

/// What `cool` promises for the energy, relative to its size, and for the purity.
inline constexpr double cooling_tolerance = 1e-6;

struct Cooling {
  double error = 0;  ///< An estimate, to compare with `cooling_tolerance`.

  /// If so, the state is a mixture of the lowest levels, as cooling cannot tell them apart.
  bool is_degenerate = false;
};

/// Leaves W of exp(-beta (K + V)) in the state, up to a factor. An infinite beta gives the ground
/// state. Meanwhile it takes a state of double precision from the back end, or two if this one is
/// single.
Cooling cool(const Expression& kinetic, const Expression& potential, double beta,
             const Context& context, State& state, const Backend& backend);

}  // namespace wigner::initial
