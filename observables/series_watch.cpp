#include "observables/series_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/gibbs.hpp"

namespace wigner {
namespace {

/// Above this, a purity is no error of the step or of the grid.
constexpr double highest_purity = 1 + 1e-3;

/// As a share of the largest kinetic energy so far, since the energy has no natural zero.
constexpr double highest_energy_drift = 1e-2;

constexpr const char* energy_drifts = "energy";

/// Errors that were invisible beside a norm of 1 can outweigh what is left at this one.
double lowest_norm(Precision precision) { return precision == Precision::float64 ? 1e-8 : 1e-4; }

/// A change of the energy by less than this share of it may be rounding.
double energy_rounding(Precision precision) {
  return precision == Precision::float64 ? 1e-11 : 1e-5;
}

std::string not_finite(const Quantity& quantity) { return "finite " + quantity.name; }
std::string time_tally(const std::string& cause) { return "time of " + cause; }

void note_first(const Records& records, std::size_t quantity, auto is_broken,
                const std::string& cause, Findings& findings) {
  const std::vector<double>& values = records.values[quantity];
  const auto found = std::ranges::find_if(values, is_broken);
  if (found == values.end()) return;
  findings.keep_first(time_tally(cause), records.times[found - values.begin()]);
}

/// Adds the warning text(time), if the cause has come about.
void add_if_noted(const std::string& cause, const Findings& findings, auto text,
                  std::vector<Warning>& warnings) {
  const auto found = findings.tallies.find(time_tally(cause));
  if (found != findings.tallies.end()) warnings.push_back({cause, text(found->second)});
}

void add_purity(std::string_view remedy, const Findings& findings, std::vector<Warning>& warnings) {
  const auto text = [&](double time) {
    return fmt::format(
        "the purity has passed 1 at t = {:.6g}, so W is no longer a quantum state; {}", time,
        remedy);
  };
  add_if_noted(impossible_state, findings, text, warnings);
}

void follow_drift(const std::string& series, const std::vector<double>& values,
                  Findings& findings) {
  findings.keep_first("first " + series, values.front());
  findings.tallies["last " + series] = values.back();
  const double first = findings.tally("first " + series);
  const auto [least, most] = std::ranges::minmax(values);
  findings.keep_largest("drift of " + series, std::max(first - least, most - first));
}

}  // namespace

Drift::Drift(const std::string& series, const Findings& findings)
    : first(findings.tally("first " + series)),
      last(findings.tally("last " + series)),
      largest(findings.tally("drift of " + series)) {}

SeriesWatch::SeriesWatch(const Description& description, const Series& series)
    : description_(description),
      series_(series),
      least_kinetic_energy_(GibbsDistribution(description.initial_hamiltonian().kinetic,
                                              description.grid, momentum_axes)
                                .lowest()) {}

void SeriesWatch::observe(const Records& records, Findings& findings) const {
  if (records.times.empty()) return;
  for (const char* const name : {"energy", "norm"}) {
    follow_drift(name, records.values[series_.position_of(name)], findings);
  }
  const double lowest = lowest_norm(description_.compute.precision);
  note_first(
      records, norm_probe, [=](double norm) { return norm < lowest; }, norm_is_spent, findings);
  for (std::size_t quantity = 0; quantity < records.values.size(); ++quantity) {
    note_first(
        records, quantity, [](double value) { return !std::isfinite(value); },
        not_finite(series_.quantities()[quantity]), findings);
  }
  if (description_.hamiltonian.dynamics == Dynamics::quantum) {
    note_first(
        records, series_.position_of("purity"),
        [](double purity) { return purity > highest_purity; }, impossible_state, findings);
  }
  if (description_.conserves_energy()) observe_energy(records, findings);
}

void SeriesWatch::observe_energy(const Records& records, Findings& findings) const {
  const std::vector<double>& energies = records.values[series_.position_of("energy")];
  const std::vector<double>& kinetic = records.values[series_.position_of("kinetic_energy")];
  const double first = Drift("energy", findings).first;
  const double rounding = energy_rounding(description_.compute.precision) * std::abs(first);
  double& scale = findings.tallies["largest kinetic_energy"];
  for (std::size_t row = 0; row < energies.size(); ++row) {
    scale = std::max(scale, kinetic[row] - least_kinetic_energy_);
    if (scale > 0 && std::abs(energies[row] - first) > highest_energy_drift * scale + rounding) {
      findings.keep_first(time_tally(energy_drifts), records.times[row]);
    }
  }
}

std::vector<Warning> SeriesWatch::warnings(const Findings& findings) const {
  std::vector<Warning> warnings;
  const auto of_norm = [&](double time) {
    return fmt::format(
        "absorption has left a norm below {} at t = {:.6g}, so from here on the averages may be "
        "mostly error; end sooner",
        lowest_norm(description_.compute.precision), time);
  };
  add_if_noted(norm_is_spent, findings, of_norm, warnings);
  if (!warnings.empty()) return warnings;

  for (const Quantity& quantity : series_.quantities()) {
    const auto of_quantity = [&](double time) {
      return fmt::format(
          "{} is not finite at t = {:.6g}, though the state is; check its expression at that time",
          quantity.name, time);
    };
    add_if_noted(not_finite(quantity), findings, of_quantity, warnings);
  }
  if (description_.environment.friction != Pair{}) {
    add_purity("friction needs more diffusion, so raise environment.temperature", findings,
               warnings);
  }
  return warnings;
}

std::vector<Warning> SeriesWatch::symptoms(const Findings& findings) const {
  std::vector<Warning> warnings;
  const auto of_energy = [&](double time) {
    return fmt::format(
        "the energy, which this system conserves, has drifted by {:g}% of the kinetic energy at "
        "t = {:.6g}; {}",
        100 * highest_energy_drift, time, energy_remedy());
  };
  add_if_noted(energy_drifts, findings, of_energy, warnings);
  add_purity(description_.compute.precision == Precision::float32
                 ? "use double precision, or add points on every axis"
                 : "add points on every axis",
             findings, warnings);
  return warnings;
}

std::string SeriesWatch::energy_remedy() const {
  return fmt::format(
      "shorten the step to about {:.2g}. If that does not help, {}cap any steep wall of V at a "
      "height that the state cannot reach. wigner_sim converge shows whether the grid is to blame",
      description_.timeline.step_size / 4,
      description_.compute.precision == Precision::float32 ? "use double precision, or " : "");
}

}  // namespace wigner
