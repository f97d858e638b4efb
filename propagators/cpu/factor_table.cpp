#include "propagators/cpu/factor_table.hpp"

#include <cmath>

#include "core/parallel.hpp"

namespace wigner::cpu {
namespace {

GridIndex distinct_sheets(const Multiply& stage, const Grid& grid) {
  GridIndex extents = extents_of(stage.variables(), grid);
  extents[stage.spectral.first] = extents[stage.spectral.last] = 1;
  return extents;
}

}  // namespace

FactorTable::FactorTable(const Multiply& stage, const Grid& grid)
    : sheets_(grid, stage.spectral),
      spectral_(stage.spectral),
      depends_on_time_(stage.variables().contains(Variable::time)),
      extents_(distinct_sheets(stage, grid)),
      evaluators_(for_each_thread([&] {
        return LineEvaluator(std::array{stage.phase, stage.damping}, grid, spectral_.last,
                             sheets_.mode_extents[spectral_.last]);
      })),
      factors_(volume(extents_) * sheets_.modes) {}

double FactorTable::bytes(const Multiply& stage, const Grid& grid) {
  const Index count = volume(distinct_sheets(stage, grid)) * Sheets(grid, stage.spectral).modes;
  return static_cast<double>(count) * sizeof(Complex);
}

void FactorTable::update(double time) {
  if (time_ && (!depends_on_time_ || *time_ == time)) return;
  time_ = time;
  const Index length = sheets_.mode_extents[spectral_.last];
  parallel_for(volume(extents_), evaluators_, [&](Index sheet, LineEvaluator& evaluator) {
    GridIndex index = unflatten(sheet, extents_);
    Complex* factor = factors_.data() + sheet * sheets_.modes;
    for (Index line = 0; line < sheets_.modes / length; ++line) {
      index[spectral_.first] = line;
      evaluator.evaluate(index, time);
      const std::span<const double> phase = evaluator[0];
      const std::span<const double> damping = evaluator[1];
      for (Index mode = 0; mode < length; ++mode) {
        const double size = damping[mode] == 0 ? 1 : std::exp(-damping[mode]);
        *factor++ = Complex(size * std::cos(phase[mode]), size * std::sin(phase[mode]));
      }
    }
  });
}

const Complex* FactorTable::of_sheet(Index sheet) const {
  const GridIndex index = unflatten(sheet, sheets_.extents);
  Index distinct = 0;
  for (const Axis axis : all_axes) {
    if (extents_[axis] > 1) distinct = distinct * extents_[axis] + index[axis];
  }
  return factors_.data() + distinct * sheets_.modes;
}

}  // namespace wigner::cpu
