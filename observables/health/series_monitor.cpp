#include "observables/health/series_monitor.hpp"

#include <fmt/format.h>

#include "observables/frames.hpp"
#include "physics/gibbs.hpp"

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
std::string time_name(const std::string& cause) { return "time of " + cause; }

void note_first(const Records& records, std::size_t quantity, auto is_broken,
                const std::string& cause, HealthLog& log) {
  const std::vector<double>& values = records.values[quantity];
  const auto found = std::ranges::find_if(values, is_broken);
  if (found == values.end()) return;
  log.keep_first(time_name(cause), records.times[found - values.begin()]);
}

/// Adds the warning text(time), if the cause has come about.
void add_if_noted(const std::string& cause, const HealthLog& log, auto text,
                  std::vector<Finding>& findings) {
  const auto found = log.statistics.find(time_name(cause));
  if (found != log.statistics.end()) findings.push_back({cause, text(found->second)});
}

void add_purity(std::string_view remedy, const HealthLog& log, std::vector<Finding>& findings) {
  const auto text = [&](double time) {
    return fmt::format(
        "the purity has passed 1 at t = {:.6g}, so W is no longer a quantum state; {}", time,
        remedy);
  };
  add_if_noted(impossible_state, log, text, findings);
}

void follow_drift(const std::string& series, const std::vector<double>& values, HealthLog& log) {
  log.keep_first("first " + series, values.front() - log.statistic("carried drift of " + series));
  log.statistics["last " + series] = values.back();
  const double first = log.statistic("first " + series);
  const auto [least, most] = std::ranges::minmax(values);
  log.keep_largest("drift of " + series, std::max(first - least, most - first));
}

}  // namespace

Drift::Drift(const std::string& series, const HealthLog& log)
    : first(log.statistic("first " + series)),
      last(log.statistic("last " + series)),
      largest(log.statistic("drift of " + series)) {}

void expect_jump_in_energy(HealthLog& log, bool keeps_drift) {
  const Drift energy("energy", log);
  if (log.statistics.erase("first energy") == 0) return;
  log.statistics["carried drift of energy"] = keeps_drift ? energy.last - energy.first : 0;
}

SeriesMonitor::SeriesMonitor(const Description& description, const Series& series)
    : description_(description),
      series_(series),
      watches_energy_(description.conserves_energy() && !description.accuracy.is_searched),
      least_kinetic_energy_(GibbsDistribution(description.initial_hamiltonian().kinetic,
                                              description.grid, momentum_axes)
                                .lowest()) {}

void SeriesMonitor::observe(const Records& records, HealthLog& log) const {
  if (records.times.empty()) return;
  for (const char* const name : {"energy", "norm"}) {
    follow_drift(name, records.values[series_.position_of(name)], log);
  }
  const double lowest = lowest_norm(description_.compute.precision);
  note_first(records, norm_probe, [=](double norm) { return norm < lowest; }, norm_too_low, log);
  const auto is_broken = [](double value) { return !std::isfinite(value); };
  for (std::size_t quantity = 0; quantity < records.values.size(); ++quantity) {
    if (std::ranges::any_of(records.values[quantity], is_broken))
      note_first(records, quantity, is_broken, not_finite(series_.quantities()[quantity]), log);
  }
  if (description_.hamiltonian.dynamics == Dynamics::quantum && has_purity(description_.grid)) {
    note_first(
        records, series_.position_of("purity"),
        [](double purity) { return purity > highest_purity; }, impossible_state, log);
  }
  if (watches_energy_) observe_energy(records, log);
}

void SeriesMonitor::observe_energy(const Records& records, HealthLog& log) const {
  const std::vector<double>& energies = records.values[series_.position_of("energy")];
  const std::vector<double>& kinetic = records.values[series_.position_of("kinetic_energy")];
  const double first = Drift("energy", log).first;
  const double rounding = energy_rounding(description_.compute.precision) * std::abs(first);
  double& scale = log.statistics["largest kinetic_energy"];
  for (std::size_t row = 0; row < energies.size(); ++row) {
    scale = std::max(scale, kinetic[row] - least_kinetic_energy_);
    if (scale > 0 && std::abs(energies[row] - first) > highest_energy_drift * scale + rounding) {
      log.keep_first(time_name(energy_drifts), records.times[row]);
    }
  }
}

std::vector<Finding> SeriesMonitor::new_findings(const GridMonitor& grid, HealthLog& log) const {
  const std::ptrdiff_t known = std::ssize(log.findings);
  const auto consider = [&](const std::vector<Finding>& candidates) {
    for (const Finding& finding : candidates) {
      if (!log.has_found(finding.cause) && !log.has_found(norm_too_low))
        log.findings.push_back(finding);
    }
  };
  const auto fails = [&](Axis axis) {
    return log.has_found(small_box(axis)) || log.has_found(few_points(axis));
  };
  consider(findings(log));
  consider(grid.findings(log));
  const std::vector<Finding> secondary = secondary_findings(log);
  if (!secondary.empty() && std::ranges::none_of(all_axes, fails)) consider(secondary);
  return {log.findings.begin() + known, log.findings.end()};
}

std::vector<Finding> SeriesMonitor::findings(const HealthLog& log) const {
  std::vector<Finding> findings;
  const auto of_norm = [&](double time) {
    return fmt::format(
        "{} has left a norm below {} at t = {:.6g}, so from here on the averages may be "
        "mostly error; end sooner",
        description_.has_a_filter() ? "filtering" : "absorption",
        lowest_norm(description_.compute.precision), time);
  };
  add_if_noted(norm_too_low, log, of_norm, findings);
  if (!findings.empty()) return findings;

  const std::string of_any = time_name(not_finite({}));
  const auto noted = log.statistics.lower_bound(of_any);
  for (const Quantity& quantity : series_.quantities()) {
    if (noted == log.statistics.end() || !noted->first.starts_with(of_any)) break;
    const auto of_quantity = [&](double time) {
      return fmt::format(
          "{} is not finite at t = {:.6g}, though the state is; check its expression at that time",
          quantity.name, time);
    };
    add_if_noted(not_finite(quantity), log, of_quantity, findings);
  }
  if (description_.environment.has_friction()) {
    add_purity("friction needs more diffusion, so raise environment.temperature", log, findings);
  }
  return findings;
}

std::vector<Finding> SeriesMonitor::secondary_findings(const HealthLog& log) const {
  std::vector<Finding> findings;
  const auto of_energy = [&](double time) {
    return fmt::format(
        "the energy, which this system conserves, has drifted by {:g}% of the kinetic energy at t "
        "= {:.6g}",
        100 * highest_energy_drift, time);
  };
  const bool is_single = description_.compute.precision == Precision::float32;
  add_if_noted(energy_drifts, log, of_energy, findings);
  for (Finding& finding : findings) {
    finding.remedy = ShortenStep{description_.timeline.step_size / 4};
    finding.afterword = fmt::format(
        ". If that does not help, {}cap any steep wall of V at a height that the state cannot "
        "reach. wigner_sim converge shows whether the grid is to blame",
        is_single ? "use double precision, or " : "");
  }
  add_purity(
      is_single ? "use double precision, or add points on every axis" : "add points on every axis",
      log, findings);
  return findings;
}

}  // namespace wigner
