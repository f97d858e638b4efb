// The Bloch equation, from W = 1 at beta = 0.
//
// A pass cools in steps of h, and its error is a series in h^2. Each pass halves h, and
// Richardson's combination (4 W(h) - W(2h))/3 of the last two has an error of order h^4. The passes
// go on until that combination has settled. No step is negative, so nothing can blow up.

#include <numbers>

#include "initial/kinds.hpp"
#include "physics/equation.hpp"
#include "physics/gibbs.hpp"

namespace wigner::initial {
namespace {

constexpr int most_passes = 10;

/// The norm is restored after this many steps, long before it could underflow.
constexpr Step steps_in_a_batch = 8;

/// Cooling has ended once a state this pure stops changing over this share of the beta so far.
constexpr double nearly_pure = 0.99;
constexpr double settling_share = 0.1;

/// Levels count as degenerate below this gap, in units of the typical spacing of the lowest levels.
constexpr double least_gap = 3e-3;

/// At this beta times the gap, the first excited level is long gone.
constexpr double longest_descent = 30;

/// A shorter step raises the levels. If the lowest has risen by more than this over the beta of the
/// descent, it may have passed another, which a pass that starts from it would never find.
constexpr double safe_rise = 2;

/// The energies are those above their minima.
struct Reading {
  double kinetic = 0;
  double potential = 0;
  double purity = 0;
  double decay_rate = 0;  ///< Of the norm. It ends as the lowest level that the steps have.
};

/// How cooling from W = 1 reached the ground state.
struct Descent {
  double beta;
  double level;
};

class Cooler {
 public:
  Cooler(const Expression& kinetic, const Expression& potential, double beta,
         const Context& context, const Backend& backend)
      : beta_(beta),
        context_(context),
        grid_(context.grid),
        backend_(backend),
        step_error_(0.3 * cooling_tolerance(context.run)),
        settled_change_(0.05 * cooling_tolerance(context.run)),
        fine_(backend.make_state(grid_, Precision::float64)) {
    const GibbsDistribution momenta(kinetic, grid_, momentum_axes);
    const GibbsDistribution positions(potential, grid_, position_axes);
    kinetic_ = kinetic - Expression::parameter("least K", momenta.lowest());
    potential_ = potential - Expression::parameter("least V", positions.lowest());
    least_energy_ = momenta.lowest() + positions.lowest();
    quantum_beta_ = beta_where(
        [&](double b) { return momenta.partition_function(b) * positions.partition_function(b); },
        std::pow(2 * std::numbers::pi * context.hamiltonian.hbar, grid_.freedoms().size()),
        momenta.range() + positions.range());
    const Hamiltonian& h = context.hamiltonian;
    if (h.field != 0)
      quantum_beta_ = std::min(quantum_beta_, 2 / (h.hbar * std::abs(h.cyclotron_frequency())));
    for (const auto& [index, q, p] : grid_.freedoms()) {
      if (!grid_[p].is_discrete()) continue;
      // The sum over discrete momenta never falls below one state, so their spacing sets the scale.
      const double gap =
          GibbsDistribution(
              substitute(kinetic_,
                         {{coordinate(p), coordinate(p) + Expression(2 * grid_[p].spacing())}}) +
                  kinetic_,
              grid_, momentum_axes)
              .lowest();
      quantum_beta_ = std::min(quantum_beta_, 1 / gap);
    }
  }

  Cooling cool_into(State& state) {
    // Long steps can bring two levels together by chance, but hardly at two lengths in a row.
    for (bool was_degenerate = false;; was_degenerate = true) {
      const Reading first = run_pass();
      state.fill(0);
      state.combine(0, *fine_, 1);
      if (is_degenerate_ && was_degenerate) return {.error = 0, .is_degenerate = true};
      if (is_degenerate_) continue;
      if (const auto error = extrapolate(first, state))
        return {.error = *error, .is_degenerate = false};
    }
  }

 private:
  /// Goes on from a pass whose W is in `state`, and returns the estimate of the error. Gives up if
  /// a pass meets degenerate levels.
  std::optional<double> extrapolate(Reading coarse, State& state) {
    std::optional<Reading> last_combined;
    double last_change = 0;
    while (true) {
      const Reading fine = run_pass();
      if (is_degenerate_) return std::nullopt;
      state.combine(-1.0 / 3, *fine_, 4.0 / 3);
      const Reading combined{(4 * fine.kinetic - coarse.kinetic) / 3,
                             (4 * fine.potential - coarse.potential) / 3,
                             purity_of(state.project(), grid_, context_.hamiltonian.hbar)};
      if (last_combined) {
        // The changes fall 16-fold in the end. Until they are seen to, less is assumed.
        const double change = distance(combined, *last_combined);
        const double error =
            change == 0 ? 0 : change / (std::clamp(last_change / change, 2.0, 16.0) - 1);
        if (error < step_error_ || passes_ >= most_passes) return error;
        last_change = change;
      }
      last_combined = combined;
      coarse = fine;

      // With R the combination, the next pass will end near P = (W(h) + 3 R)/4, so it starts from
      // there. It is then combined with W(h), which is 4 P - 3 R.
      fine_->combine(0.25, state, 0.75);
      state.combine(-3, *fine_, 4);
    }
  }

  /// Halves h, and leaves W(h) in `fine_`, normalised.
  Reading run_pass() {
    const double steps = std::ceil(2 * beta_ / quantum_beta_);
    const double h =
        std::ldexp(std::isfinite(steps) ? beta_ / steps : quantum_beta_ / 2, -passes_++);
    if (descent_) {
      const Reading reading = cool(h);
      if (!is_degenerate_ && (reading.decay_rate - descent_->level) * descent_->beta < safe_rise)
        return reading;
      descent_.reset();
    }
    const double volume = grid_.cell_volume() * static_cast<double>(grid_.cells());
    Expression identity = Expression::parameter("uniform", 1 / volume);
    for (const auto& [index, q, p] : grid_.freedoms()) {
      if (!grid_[p].is_discrete()) continue;
      // A ring has only the even multiples of the spacing as its own momenta.
      const Expression turn =
          Expression::parameter("pi/spacing " + label_of(p), std::numbers::pi / grid_[p].spacing());
      identity = identity * (1 + compose(Operation::cos, {turn * coordinate(p)}));
    }
    fine_->fill(identity);
    return cool(h);
  }

  /// Steps on from `fine_` as it is, by beta or until it is the ground state.
  Reading cool(double h) {
    const double wanted_steps = std::round(beta_ / h);
    const Step steps = wanted_steps < most_steps ? static_cast<Step>(wanted_steps) : most_steps;
    const Timeline timeline{h * static_cast<double>(steps), steps};
    Hamiltonian energy = context_.hamiltonian;
    std::tie(energy.kinetic, energy.potential) = std::tie(kinetic_, potential_);
    const auto propagator = backend_.compile(
        {grid_, imaginary_time(energy, grid_, timeline), FactoredProbes({1, kinetic_, potential_})},
        *fine_);

    is_degenerate_ = false;
    std::vector<Reading> readings;  // One for each batch.
    while (propagator->step() < steps) {
      const Reading now =
          run_batch(*propagator, std::min(steps_in_a_batch, steps - propagator->step()), h);
      readings.push_back(now);
      const double cooled = timeline.time(propagator->step());
      const double window = settling_share * (descent_ ? descent_->beta : cooled);
      const auto batches_back = static_cast<Index>(std::ceil(window / (h * steps_in_a_batch)));
      const double change =
          batches_back < std::ssize(readings) ? distance(now, readings.rbegin()[batches_back]) : 1;

      if (change < settled_change_ && now.purity > nearly_pure) {
        if (!descent_) descent_ = {cooled, now.decay_rate};
        break;
      }
      is_degenerate_ =
          least_gap * beta_ / quantum_beta_ > longest_descent && has_stalled(readings, cooled);
      if (is_degenerate_) break;
      report(std::max(cooled / beta_, std::log(change) / std::log(settled_change_)),
             propagator->step(), now);
    }
    return readings.back();
  }

  Reading run_batch(Propagator& propagator, Step count, double h) {
    const Step last = propagator.step() + count;
    const Sums sums = propagator.advance(last, last, Stagger::whole_step).back();
    const double norm = sums.integrals[0];
    if (!(norm > 0) || !std::isnormal(sums.square)) {
      context_.refuse(
          "cooling has lost the state, as the grid is far too coarse for it; add points, or narrow "
          "the box",
          GridProblem(grid_));
    }
    fine_->scale(1 / norm);
    return {sums.integrals[1] / norm, sums.integrals[2] / norm,
            planck_volume(grid_, context_.hamiltonian.hbar) * (sums.square / norm / norm),
            -std::log(norm) / (h * static_cast<double>(count))};
  }

  /// Whether the purity has risen less in the second half of beta than two levels with the least
  /// gap would make it. For a gap d, 1 - purity falls as sech^2(beta d/2).
  [[nodiscard]] bool has_stalled(const std::vector<Reading>& readings, double cooled) const {
    const double u = least_gap * cooled / quantum_beta_;
    if (u > longest_descent) return true;
    const double purity = readings.back().purity;
    const double halfway = readings[(readings.size() - 1) / 2].purity;
    return readings.size() > 1 && purity < nearly_pure &&
           (1 - halfway) / (1 - purity) < std::pow(std::cosh(u / 2) / std::cosh(u / 4), 2);
  }

  /// An energy that happens to be near 0 is not held to a part in a million of itself.
  [[nodiscard]] double distance(const Reading& a, const Reading& b) const {
    const double above = std::abs(a.kinetic) + std::abs(a.potential);
    const double scale = std::max(std::clamp(std::abs(above + least_energy_), above / 10, above),
                                  1e-3 / quantum_beta_);  // A free ring has no energy at all.
    const double energies = std::abs(a.kinetic - b.kinetic) + std::abs(a.potential - b.potential);
    return std::max(energies / scale, std::abs(a.purity - b.purity));
  }

  void report(double done, Step step, const Reading& reading) const {
    context_.listener.progress(
        std::clamp(done, 0.0, 1.0),
        fmt::format("cooling, pass {}, step {}  energy {:.7g}", passes_, step,
                    reading.kinetic + reading.potential + least_energy_));
  }

  double beta_;
  const Context& context_;
  const Grid& grid_;
  const Backend& backend_;

  // The two sources of error: the step, and stopping at a finite beta.
  double step_error_;
  double settled_change_;

  std::unique_ptr<State> fine_;

  Expression kinetic_;
  Expression potential_;
  double least_energy_;

  /// Where the classical partition function counts one state: 1/(hbar omega) for an oscillator.
  double quantum_beta_;

  int passes_ = 0;
  bool is_degenerate_ = false;  ///< Whether the latest pass stalled.

  /// Once there is one, a pass starts from the one before, and not from W = 1.
  std::optional<Descent> descent_;
};

}  // namespace

Cooling cool(const Expression& kinetic, const Expression& potential, double beta,
             const Context& context, State& state, const Backend& backend) {
  const auto cool_into = [&](State& precise) {
    return Cooler(kinetic, potential, beta, context, backend).cool_into(precise);
  };
  if (state.precision() == Precision::float64) return cool_into(state);

  // Single precision cannot tell when the passes have settled, so it only takes the result.
  const Grid& grid = context.grid;
  const auto precise = backend.make_state(grid, Precision::float64);
  const Cooling cooling = cool_into(*precise);
  state.expect_size(precise->project().total / static_cast<double>(grid.cells()));
  std::vector<double> slab(grid.cells() / grid[Axis::x].points);
  for (Index first = 0; first < grid.cells(); first += std::ssize(slab)) {
    precise->read(first, slab);
    state.write(first, slab);
  }
  return cooling;
}

}  // namespace wigner::initial
