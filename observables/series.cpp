#include "observables/series.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "observables/frames.hpp"
#include "physics/equation.hpp"
#include "physics/preparation.hpp"
#include "support/errors.hpp"

namespace wigner {
namespace {

/// Names that result files use for other things, or that are set aside for them.
bool is_reserved(std::string_view name, const Description& description) {
  const std::vector<Quantity> of_frames = frame_quantities(description);
  constexpr std::array taken{"time", "frame_time", "snapshot_time", "status", "purity", "W"};
  return std::ranges::count(taken, name) > 0 ||
         std::ranges::count(all_axes, name, [](Axis axis) { return name_of(axis); }) > 0 ||
         is_monitored(name) || std::ranges::count(of_frames, name, &Quantity::name) > 0;
}

void require_no_name_of_an_error(const Description& description,
                                 const std::vector<Quantity>& series) {
  for (const CustomObservable& custom : description.observables.custom) {
    if (!custom.name.starts_with(error_prefix)) continue;
    const std::string other = custom.name.substr(error_prefix.size());
    if (other != "projections" && !is_reserved(other, description) &&
        std::ranges::count(series, other, &Quantity::name) == 0)
      continue;
    throw KeyError(
        custom.key,
        fmt::format("the name '{0}' is taken by the error of {1}; use another, such as my_{0}",
                    custom.name, other));
  }
}

}  // namespace

Series::Series(const Description& description)
    : planck_volume_(planck_volume(description.grid, description.hamiltonian.hbar)),
      has_purity_(has_purity(description.grid)) {
  const Grid& grid = description.grid;
  const Expression& kinetic = description.hamiltonian.kinetic;
  const Expression& potential = description.hamiltonian.potential;
  add("norm", "integral of W", 1, false);
  const Expression mixed = mixed_in_products(description);
  const Expression interaction = mean_field_of(description) / 2;
  add("energy", "mean energy", kinetic + potential + mixed + interaction);
  add("kinetic_energy", "mean kinetic energy", kinetic);
  add("potential_energy", "mean potential energy", potential);
  if (!description.hamiltonian.mixed.is_number(0))
    add("mixed_energy", "mean of the mixed part of H", mixed);
  if (description.mean_field) add("interaction_energy", "energy of the mean field", interaction);
  for (const Axis axis : grid.axes()) {
    if (grid[axis].is_periodic()) continue;
    add(fmt::format("mean_{}", name_of(axis)), fmt::format("mean of {}", name_of(axis)),
        coordinate(axis));
  }
  for (const Axis axis : grid.axes()) {
    if (grid[axis].is_periodic()) continue;
    add(fmt::format("mean_{}2", name_of(axis)), fmt::format("mean of {}^2", name_of(axis)),
        coordinate(axis) * Expression(coordinate(axis)));
  }
  // The slope jumps at a kink.
  const Preparation& done = description.preparation;
  const bool has_sharp_slopes = description.accuracy.tolerance && done.is_done &&
                                !done.has_smoothed_jumps && std::isinf(done.cap);
  for (const Flow& flow : flows_of(description)) {
    if (flow.long_name.empty()) continue;
    add(flow.series, flow.long_name,
        has_sharp_slopes ? band_limited(flow.weight, description) : flow.weight);
  }
  if (grid.has(Axis::y) && !grid.has_a_period()) {
    add("angular_momentum", "mean of x p_y - y p_x",
        Expression(Variable::x) * Variable::p_y - Expression(Variable::y) * Variable::p_x);
  }

  for (const CustomObservable& custom : description.observables.custom) {
    require_free(custom.name, custom.key, description);
    add(custom.name,
        fmt::format("{} {}", custom.divided_by_norm ? "mean of" : "integral of W times",
                    custom.text),
        multiplied_out(custom.weight, grid, description.timeline), custom.divided_by_norm);
  }
  add_two_times(description);
  if (description.accuracy.tolerance) require_no_name_of_an_error(description, quantities_);
  if (has_purity_)
    quantities_.push_back({"purity", "purity, the trace of the density matrix squared", {}});
}

void Series::require_free(const std::string& name, const std::string& key,
                          const Description& description) const {
  if (!is_reserved(name, description) && position_of(name) == quantities_.size()) return;
  throw KeyError(key, fmt::format("the name '{0}' is taken; use another, such as my_{0}", name));
}

void Series::add_two_times(const Description& description) {
  if (description.observables.survival) {
    require_free("survival", "observables.custom.survival", description);
    if (!has_purity_) {
      throw KeyError("observables.survival",
                     "a packet that is folded onto one period overlaps its own images; start from "
                     "a state on the ring, or leave the axis open");
    }
    quantities_.push_back({"survival", "overlap with the initial state, Tr(rho(0) rho(t))", {}});
  }
  for (const auto& [key, name, later, earlier] : description.observables.correlations) {
    for (const auto& [suffix, part] : {std::pair{"_real", "real"}, {"_imag", "imaginary"}}) {
      require_free(name + suffix, key, description);
      quantities_.push_back(
          {name + suffix, fmt::format("{} part of the correlation {}", part, name), {}});
    }
    later_probes_.push_back({1, multiplied_out(later.re, description.grid, description.timeline),
                             multiplied_out(later.im, description.grid, description.timeline)});
  }
}

void Series::add(std::string name, std::string long_name, Expression weight, bool divided_by_norm) {
  quantities_.push_back({std::move(name), std::move(long_name), {}});
  probes_.push_back(std::move(weight));
  divided_by_norm_.push_back(divided_by_norm);
}

std::size_t Series::position_of(std::string_view name) const {
  return std::ranges::find(quantities_, name, &Quantity::name) - quantities_.begin();
}

Records Series::interpret(std::span<const Sums> sums) const {
  Records records{.times = {}, .values = std::vector<std::vector<double>>(quantities_.size())};
  for (std::vector<double>& values : records.values) values.reserve(sums.size());
  for (const auto& [step, time, integrals, square, occasional, of_two_times] : sums) {
    const double norm = integrals[norm_probe];
    records.times.push_back(time);
    for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
      records.values[probe].push_back(integrals[probe] / (divided_by_norm_[probe] ? norm : 1));
    }
    for (std::size_t i = 0; i < of_two_times.size(); ++i)
      records.values[probes_.size() + i].push_back(of_two_times[i]);
    if (has_purity_) records.values.back().push_back(planck_volume_ * square / (norm * norm));
  }
  return records;
}

bool state_is_finite(const Sums& sums) {
  return std::isfinite(sums.square) && std::isfinite(sums.integrals[norm_probe]);
}

}  // namespace wigner
