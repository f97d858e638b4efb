// The Bloch equation, from W = 1 at beta = 0.
//
// A pass cools in steps of h, and its error is a series in h^2. Each pass halves h, and
// Richardson's combination (4 W(h) - W(2h))/3 of the last two has an error of order h^4. The passes
// go on until that combination has settled. No step is negative, so nothing can blow up.

#include "initial/bloch.hpp"

#include <algorithm>
#include <cmath>

#include "core/equation.hpp"
#include "core/gibbs.hpp"
#include "initial/fit.hpp"

namespace wigner::initial {
namespace {

constexpr int most_passes = 10;

/// Each of the two sources of error gets this much: the step, and stopping at a finite beta.
constexpr double step_error = 0.3 * cooling_tolerance;
constexpr double settled_change = 0.05 * cooling_tolerance;

/// The norm is restored after this many steps, long before it could underflow.
constexpr Step steps_in_a_batch = 8;

/// Cooling has ended once a state this pure stops changing over this share of the beta so far.
constexpr double nearly_pure = 0.99;
constexpr double settling_share = 0.1;

/// Levels count as degenerate below this gap, in units of the typical spacing of the lowest levels.
constexpr double least_gap = 1e-3;

/// A colder state than this, in the inverse of that unit, is within reach only as a ground state.
constexpr double longest_cooling = 100 / least_gap;

/// The energies are those above their minima.
struct Reading {
  double kinetic = 0;
  double potential = 0;
  double purity = 0;
};

class Cooler {
 public:
  Cooler(const Expression& kinetic, const Expression& potential, double beta,
         const Context& context, const Backend& backend)
      : beta_(beta),
        context_(context),
        grid_(context.grid),
        backend_(backend),
        fine_(backend.make_state(grid_)) {
    const GibbsDistribution momenta(kinetic, grid_, momentum_axes);
    const GibbsDistribution positions(potential, grid_, position_axes);
    kinetic_ = kinetic - Expression::parameter("least K", momenta.lowest());
    potential_ = potential - Expression::parameter("least V", positions.lowest());
    least_energy_ = momenta.lowest() + positions.lowest();
    quantum_beta_ = beta_where(
        [&](double b) { return momenta.partition_function(b) * positions.partition_function(b); },
        planck_volume(grid_, context.hamiltonian.hbar), momenta.range() + positions.range());
  }

  Cooling cool_into(State& state) {
    const double steps = std::ceil(2 * beta_ / quantum_beta_);
    const double first_step = std::isfinite(steps) ? beta_ / steps : quantum_beta_ / 2;
    Reading coarse = run_pass(first_step);
    state.fill(0);
    state.combine(0, *fine_, 1);
    if (result_.is_degenerate) return result_;

    std::optional<Reading> last_combined;
    double last_change = 0;
    for (pass_ = 1;; ++pass_) {
      const Reading fine = run_pass(std::ldexp(first_step, -pass_));
      state.combine(-1.0 / 3, *fine_, 4.0 / 3);
      const Reading combined{(4 * fine.kinetic - coarse.kinetic) / 3,
                             (4 * fine.potential - coarse.potential) / 3,
                             purity_of(state.project(), grid_, context_.hamiltonian.hbar)};
      if (last_combined) {
        // The changes fall 16-fold in the end. Until they are seen to, less is assumed.
        const double change = distance(combined, *last_combined);
        result_.error =
            change == 0 ? 0 : change / (std::clamp(last_change / change, 2.0, 16.0) - 1);
        last_change = change;
        if (result_.error < step_error || pass_ + 1 == most_passes) return result_;
      }
      last_combined = combined;
      coarse = fine;

      // A ground state is found sooner from W(h/2) as the two passes predict it.
      fine_->combine(0.25, state, 0.75);
      state.combine(-3, *fine_, 4);
    }
  }

 private:
  /// Cools `fine_` in steps of h, to beta or until it is the ground state, and normalises it.
  Reading run_pass(double h) {
    const auto steps =
        static_cast<Step>(std::min(std::round(beta_ / h), static_cast<double>(most_steps)));
    const Timeline timeline{h * static_cast<double>(steps), steps};
    if (!settling_beta_)
      fine_->fill(Expression::parameter(
          "uniform", 1 / (grid_.cell_volume() * static_cast<double>(grid_.cells()))));
    const auto propagator = backend_.make_propagator(
        {grid_, imaginary_time(kinetic_, potential_, grid_, context_.hamiltonian.hbar, timeline),
         FactoredProbes({1, kinetic_, potential_})},
        *fine_);

    std::vector<Reading> readings;  // One for each batch.
    const double batch_beta = h * steps_in_a_batch;
    double change = 1;
    while (propagator->step() < steps) {
      readings.push_back(
          run_batch(*propagator, std::min(steps, propagator->step() + steps_in_a_batch)));
      const double cooled = timeline.time(propagator->step());
      const double window = settling_beta_.value_or(settling_share * cooled);
      const auto batches_back = static_cast<Index>(std::ceil(window / batch_beta));
      if (batches_back < std::ssize(readings))
        change = distance(readings.back(), readings.rbegin()[batches_back]);

      // Only the first pass decides whether beta is as good as infinite.
      if (change < settled_change &&
          (settling_beta_ || (pass_ == 0 && readings.back().purity > nearly_pure))) {
        settling_beta_ = window;
        break;
      }
      if (beta_ > longest_cooling * quantum_beta_ && pass_ == 0 &&
          is_degenerate(readings, cooled)) {
        result_.is_degenerate = true;
        break;
      }
      report(std::max(cooled / beta_, std::log(change) / std::log(settled_change)),
             propagator->step(), readings.back());
    }
    return readings.back();
  }

  Reading run_batch(Propagator& propagator, Step last) {
    const Sums sums = propagator.advance(last, last, Landing::whole_step).back();
    const double norm = sums.integrals[0];
    if (!(norm > 0) || !std::isnormal(sums.square)) {
      context_.refuse(
          "cooling has lost the state, as the grid is far too coarse for it; add points, or narrow "
          "the box",
          {});
    }
    fine_->scale(1 / norm);
    return {sums.integrals[1] / norm, sums.integrals[2] / norm,
            planck_volume(grid_, context_.hamiltonian.hbar) * (sums.square / norm / norm)};
  }

  /// Two levels with the gap d have the purity 1/2 + (beta d)^2/8 at first, so three quarters of
  /// that rise comes in the second half of beta.
  [[nodiscard]] bool is_degenerate(const std::vector<Reading>& readings, double cooled) const {
    const double purity = readings.back().purity;
    const double rise = purity - readings[(readings.size() - 1) / 2].purity;
    return readings.size() > 1 && purity < nearly_pure &&
           std::abs(rise) < 0.75 * std::pow(least_gap * cooled / quantum_beta_, 2) / 8;
  }

  /// An energy that happens to be near 0 is not held to a part in a million of itself.
  [[nodiscard]] double distance(const Reading& a, const Reading& b) const {
    const double above = std::abs(a.kinetic) + std::abs(a.potential);
    const double scale = std::clamp(std::abs(above + least_energy_), above / 10, above);
    const double energies = std::abs(a.kinetic - b.kinetic) + std::abs(a.potential - b.potential);
    return std::max(energies / scale, std::abs(a.purity - b.purity));
  }

  void report(double done, Step step, const Reading& reading) const {
    context_.listener.progress(
        std::clamp(done, 0.0, 1.0),
        fmt::format("cooling, pass {}, step {}  energy {:.7g}", pass_ + 1, step,
                    reading.kinetic + reading.potential + least_energy_));
  }

  double beta_;
  const Context& context_;
  const Grid& grid_;
  const Backend& backend_;
  std::unique_ptr<State> fine_;

  Expression kinetic_;
  Expression potential_;
  double least_energy_;

  /// Where the classical partition function counts one state: 1/(hbar omega) for an oscillator.
  double quantum_beta_;

  int pass_ = 0;
  Cooling result_;

  /// Set once the first pass has reached the ground state. A pass then starts from the one before,
  /// and ends when it has not changed over this much beta.
  std::optional<double> settling_beta_;
};

}  // namespace

Cooling cool(const Expression& kinetic, const Expression& potential, double beta,
             const Context& context, State& state, const Backend& backend) {
  return Cooler(kinetic, potential, beta, context, backend).cool_into(state);
}

}  // namespace wigner::initial
