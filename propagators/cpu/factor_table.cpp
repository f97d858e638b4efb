#include "propagators/cpu/factor_table.hpp"

#include <cmath>

#include "core/parallel.hpp"
#include "propagators/fft_layout.hpp"

namespace wigner::cpu {

GridIndex distinct_slices(const Multiply& stage, const Grid& grid) {
  GridIndex extents = extents_of(stage.variables(), grid);
  extents[stage.spectral.first] = extents[stage.spectral.last] = 1;
  return extents;
}

template <class Real>
FactorTable<Real>::FactorTable(const Multiply& stage, const Grid& grid, const GridIndex& modes)
    : spectral_(stage.spectral),
      modes_(volume(modes)),
      line_length_(modes[spectral_.last]),
      depends_on_time_(stage.variables().contains(Variable::time)),
      extents_(distinct_slices(stage, grid)),
      evaluators_(for_each_thread([&] {
        return LineEvaluator(std::array{stage.phase, stage.damping}, grid, spectral_.last,
                             line_length_);
      })),
      factors_(volume(extents_) * modes_) {
  const FftLayout layout(grid, spectral_);
  distinct_of_slice_.resize(layout.count);
  parallel_for(layout.count, [&](Index slice) {
    const GridIndex index = unflatten(slice, layout.extents);
    Index distinct = 0;
    for (const Axis axis : all_axes) {
      if (extents_[axis] > 1) distinct = distinct * extents_[axis] + index[axis];
    }
    distinct_of_slice_[slice] = static_cast<std::uint32_t>(distinct);
  });
}

template <class Real>
void FactorTable<Real>::update(double time) {
  if (time_ && (!depends_on_time_ || *time_ == time)) return;
  time_ = time;
  parallel_for(volume(extents_), evaluators_, [&](Index slice, LineEvaluator& evaluator) {
    GridIndex index = unflatten(slice, extents_);
    Complex* factor = factors_.data() + slice * modes_;
    for (Index line = 0; line < modes_ / line_length_; ++line) {
      index[spectral_.first] = line;
      evaluator.evaluate(index, time);
      const std::span<const double> phase = evaluator[0];
      const std::span<const double> damping = evaluator[1];
      for (Index mode = 0; mode < line_length_; ++mode) {
        const double size = damping[mode] == 0 ? 1 : std::exp(-damping[mode]);
        *factor++ = Complex(
            std::complex(size * std::cos(phase[mode]) - offset, size * std::sin(phase[mode])));
      }
    }
  });
}

template class FactorTable<double>;
template class FactorTable<float>;

}  // namespace wigner::cpu
