#include "observables/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/errors.hpp"
#include "core/expression/derivative.hpp"
#include "core/expression/separation.hpp"
#include "core/expression/tape.hpp"
#include "observables/frames.hpp"

namespace wigner {
namespace {

constexpr std::size_t norm_probe = 0;

/// Names that result files use for other things, or that are set aside for them.
bool is_reserved(std::string_view name) {
  const std::vector<Quantity> of_frames = frame_quantities();
  return name == "time" || name == "frame_time" || name == "status" || name == "purity" ||
         name.starts_with("edge_weight_") || name.starts_with("spectral_tail_") ||
         std::ranges::count(of_frames, name, &Quantity::name) > 0;
}

/// Where a comparison is a tie, the symbolic derivative has the slope of one side only.
bool may_have_kinks(const Expression& expression) {
  return std::ranges::any_of(Tape({&expression, 1}).entries, [](const Tape::Entry& entry) {
    return !entry.node.variables().empty() && info(entry.node.operation()).sharp;
  });
}

}  // namespace

Expression slope_on_grid(const Expression& energy, Axis axis, const Grid& grid) {
  // Terms in the other axes are left out, so that the slope of a separable energy separates too.
  VariableSet others;
  for (const Axis other : all_axes) {
    if (other != axis) others = others | variables_of(other);
  }
  const std::optional<Sides> sides = split_sum(energy, variables_of(axis), others);
  const Expression& part = sides ? sides->left : energy;

  const Variable q = coordinate(axis);
  const auto offset = [&](std::string_view name, double spacings) {
    return Expression::parameter(fmt::format("{} {}", name, name_of(axis)),
                                 spacings * grid[axis].spacing());
  };
  const auto moved = [&](const Expression& f, const Expression& by) {
    return substitute(f, {{q, q + by}});
  };

  Expression symbolic = derivative(part, q);
  if (may_have_kinks(part)) {
    const Expression side = offset("side", 1e-8);
    symbolic = (moved(symbolic, side) + moved(symbolic, -side)) / 2;
  }
  const Expression h = offset("difference step", 1e-5);
  const Expression difference = (moved(part, h) - moved(part, -h)) / (2 * h);
  return compose(Operation::choose,
                 {compose(Operation::is_finite, {symbolic}), symbolic, difference});
}

Series::Series(const Description& description)
    : timeline_(description.timeline),
      planck_volume_(std::pow(2 * std::numbers::pi * description.hamiltonian.hbar,
                              static_cast<double>(freedoms.size()))) {
  const auto& [hbar, kinetic, potential] = description.hamiltonian;
  add("norm", "integral of W", 1, false);
  add("energy", "mean energy", kinetic + potential);
  add("kinetic_energy", "mean kinetic energy", kinetic);
  add("potential_energy", "mean potential energy", potential);
  for (const Axis axis : all_axes) {
    add(fmt::format("mean_{}", name_of(axis)), fmt::format("mean of {}", name_of(axis)),
        coordinate(axis));
  }
  for (const Axis axis : all_axes) {
    add(fmt::format("mean_{}2", name_of(axis)), fmt::format("mean of {}^2", name_of(axis)),
        coordinate(axis) * Expression(coordinate(axis)));
  }
  for (const auto& [index, q, p] : freedoms) {
    add(fmt::format("force_{}", name_of(q)), fmt::format("mean of -dV/d{}", name_of(q)),
        -slope_on_grid(potential, q, description.grid));
  }
  for (const auto& [index, q, p] : freedoms) {
    add(fmt::format("velocity_{}", name_of(q)), fmt::format("mean of dK/d{}", name_of(p)),
        slope_on_grid(kinetic, p, description.grid));
  }
  add("angular_momentum", "mean of x p_y - y p_x",
      Expression(Variable::x) * Variable::p_y - Expression(Variable::y) * Variable::p_x);

  for (const CustomObservable& custom : description.observables.custom) {
    if (is_reserved(custom.name) || position_of(custom.name) < quantities_.size()) {
      throw KeyError(custom.key, fmt::format("the name '{0}' is taken; use another, such as my_{0}",
                                             custom.name));
    }
    add(custom.name,
        fmt::format("{} {}", custom.divided_by_norm ? "mean of" : "integral of W times",
                    custom.text),
        custom.weight, custom.divided_by_norm);
  }
  quantities_.push_back({"purity", "purity, the trace of the density matrix squared", {}});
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
  for (const auto& [step, integrals, square] : sums) {
    const double norm = integrals[norm_probe];
    records.times.push_back(timeline_.time(step));
    for (std::size_t probe = 0; probe < probes_.size(); ++probe) {
      records.values[probe].push_back(integrals[probe] / (divided_by_norm_[probe] ? norm : 1));
    }
    records.values.back().push_back(planck_volume_ * square / (norm * norm));
  }
  return records;
}

bool state_is_finite(const Sums& sums) {
  return std::isfinite(sums.square) && std::isfinite(sums.integrals[norm_probe]);
}

}  // namespace wigner
