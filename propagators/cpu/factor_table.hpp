#pragma once

#include <cmath>

#include "core/expression/evaluator.hpp"
#include "core/parallel.hpp"
#include "core/scheme.hpp"
#include "propagators/cpu/fftw_transform.hpp"
#include "propagators/cpu/multiplier.hpp"
#include "propagators/fft_layout.hpp"

namespace wigner::cpu {

/// The number of a stage's slices along each axis that have factors of their own. Slices share
/// theirs along any axis that the stage does not depend on, so a drift's table is tiny, and a
/// kick's as large as the state.
inline GridIndex distinct_slices(const Multiply& stage, const Grid& grid) {
  GridIndex extents = extents_of(stage.variables(), grid);
  extents[stage.spectral.first] = extents[stage.spectral.last] = 1;
  return extents;
}

/// The factors exp(i phase - damping) of a stage.
template <class Real>
class FactorTable {
 public:
  using Complex = std::complex<Real>;

  /// The table holds each factor less this. Those of the low modes are close to 1, and rounded to
  /// floats as they are, they would err alike at every step.
  static constexpr double offset = std::is_same_v<Real, float> ? 1 : 0;

  /// `modes` has the extents of a slice's spectrum.
  FactorTable(const Multiply& stage, const Grid& grid, const GridIndex& modes)
      : spectral_(stage.spectral),
        modes_(volume(modes)),
        line_length_(modes[spectral_.last]),
        depends_on_time_(stage.variables().contains(Variable::time)),
        has_a_field_(stage.field_delay),
        extents_(distinct_slices(stage, grid)),
        evaluators_(for_each_thread(
            [&] {
              return LineEvaluator(std::array{stage.phase, stage.damping}, grid, spectral_.last,
                                   line_length_);
            },
            threads_for_a_pass(grid))),
        factors_(volume(extents_) * modes_) {
    const FftLayout layout(grid, spectral_);
    distinct_of_slice_.resize(layout.count);
    parallel_for(
        layout.count,
        [&](Index slice) {
          const GridIndex index = unflatten(slice, layout.extents);
          Index distinct = 0;
          for (const Axis axis : all_axes) {
            if (extents_[axis] > 1) distinct = distinct * extents_[axis] + index[axis];
          }
          distinct_of_slice_[slice] = static_cast<std::uint32_t>(distinct);
        },
        threads_for(layout.count));
  }

  /// Works the table out, unless it already holds for this time.
  void update(double time) {
    if (time_ && (!depends_on_time_ || (*time_ == time && !has_a_field_))) return;
    time_ = time;
    if (has_a_field_) std::ranges::for_each(evaluators_, &LineEvaluator::forget);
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

  /// One factor for each mode of this slice.
  [[nodiscard]] const Complex* of_slice(Index slice) const {
    return factors_.data() + distinct_of_slice_[slice] * modes_;
  }

 private:
  AxisRange spectral_;
  Index modes_;
  Index line_length_;
  bool depends_on_time_;
  bool has_a_field_;
  GridIndex extents_;  ///< Of the distinct slices.
  std::vector<std::uint32_t> distinct_of_slice_;
  std::vector<LineEvaluator> evaluators_;
  AlignedArray<Complex> factors_;
  std::optional<double> time_;
};

}  // namespace wigner::cpu
