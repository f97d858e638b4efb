#pragma once

#include <functional>
#include <vector>

#include "propagators/cpu/factor_table.hpp"

namespace wigner::cpu {

/// Carries out a Multiply on a few neighbouring sheets at a time, while they are in the cache.
class Multiplier {
 public:
  using Inspect = std::function<void(Index sheet, const Real* values)>;

  /// Multiply `before` times, show each sheet to `inspect` if it is set, and multiply `after`
  /// times.
  struct Pass {
    int before = 1;
    Inspect inspect = nullptr;
    int after = 0;
  };

  Multiplier(const Multiply& stage, const Grid& grid);

  /// The memory for its table and its workspaces.
  static double bytes(const Multiply& stage, const Grid& grid);

  void apply(Real* state, double time, const Pass& pass);

 private:
  struct Workspace {
    AlignedArray<Real> values;
    AlignedArray<Complex> spectrum;
    AlignedArray<Complex> spectrum_copy;
  };

  /// `width` neighbouring sheets, the first of which starts at `cells`.
  struct Tile {
    Index first_sheet;
    Index width;
    Real* cells;
  };

  void gather(const Tile& tile, Real* values) const;
  void scatter(const Real* values, const Tile& tile) const;
  void multiply(const Tile& tile, Complex* spectrum, int times) const;

  Sheets sheets_;
  Index tile_width_;
  FactorTable factors_;
  FftwTransform transform_;
  std::vector<Workspace> workspaces_;
};

}  // namespace wigner::cpu
