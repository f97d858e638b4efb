#include "observables/series_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace wigner {
namespace {

/// Above this, a purity is no error of the step or of the grid.
constexpr double highest_purity = 1 + 1e-3;

/// Errors that were invisible beside a norm of 1 can outweigh what is left at this one.
double lowest_norm(Precision precision) { return precision == Precision::float64 ? 1e-8 : 1e-4; }

}  // namespace

SeriesWatch::SeriesWatch(const Description& description, const Series& series) {
  const Environment& bath = description.environment;
  if (!bath.absorption.vanishes()) {
    const double lowest = lowest_norm(description.compute.precision);
    rules_.push_back({series.position_of("norm"), [=](double norm) { return norm < lowest; },
                      [=](double time) {
                        return fmt::format(
                            "absorption has left a norm below {} at t = {:.6g}, so "
                            "from here on the averages may be mostly error; end sooner",
                            lowest, time);
                      },
                      true});
  }
  for (const Quantity& quantity : series.quantities()) {
    rules_.push_back({series.position_of(quantity.name),
                      [](double value) { return !std::isfinite(value); },
                      [name = quantity.name](double time) {
                        return fmt::format(
                            "{} is not finite at t = {:.6g}, though the state is; "
                            "check its expression at that time",
                            name, time);
                      }});
  }
  if (bath.friction != Pair{} && description.hamiltonian.dynamics == Dynamics::quantum) {
    rules_.push_back({series.position_of("purity"),
                      [](double purity) { return purity > highest_purity; },
                      [](double time) {
                        return fmt::format(
                            "the purity has passed 1 at t = {:.6g}, so W is no longer "
                            "a quantum state; friction needs more diffusion, so raise "
                            "environment.temperature",
                            time);
                      }});
  }
}

std::vector<std::string> SeriesWatch::inspect(const Records& records) {
  std::vector<std::string> warnings;
  for (auto rule = rules_.begin(); rule != rules_.end();) {
    const std::vector<double>& values = records.values[rule->quantity];
    const auto found = std::ranges::find_if(values, rule->is_broken);
    if (found == values.end()) {
      ++rule;
      continue;
    }
    warnings.push_back(rule->warning(records.times[found - values.begin()]));
    rule = rules_.erase(rule, rule->explains_the_rest ? rules_.end() : std::next(rule));
  }
  return warnings;
}

}  // namespace wigner
