#pragma once

#include "core/expression/polynomial.hpp"
#include "core/grid.hpp"

namespace wigner {

/// A polynomial as a sum of functions of the positions, of the momenta, and of some sheared
/// positions q + slope p. All coordinates are counted from the centre of the box.
struct Quadratures {
  struct Sheared {
    Pair slopes{};
    Polynomials function;  ///< With the powers of the sheared positions.
  };

  /// It takes few shears, and small ones beside the aspect of the box.
  Quadratures(Polynomials polynomials, const Grid& grid);

  PerAxis<double> center;
  std::vector<Sheared> sheared;
  Polynomials rest;  ///< Each term is of the positions alone, or of the momenta alone.
};

inline bool has_positions(const Powers& powers) { return powers[0] + powers[1] > 0; }
inline bool has_momenta(const Powers& powers) { return powers[2] + powers[3] > 0; }
inline bool is_mixed(const Powers& powers) { return has_positions(powers) && has_momenta(powers); }

}  // namespace wigner
