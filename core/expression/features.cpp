#include "core/expression/features.hpp"

#include "core/expression/calculus.hpp"
#include "core/expression/sampling.hpp"
#include "core/expression/tape.hpp"

namespace wigner {
namespace {

using enum Operation;

constexpr std::array all_variables{Variable::x, Variable::y, Variable::p_x, Variable::p_y,
                                   Variable::time};

/// Functions with discrete values, one of which changes wherever the function has a jump or a kink.
std::vector<Expression> switches_of(const Expression& function, bool with_kinks = true) {
  std::vector<Expression> switches;
  for (const auto& [node, positions] : Tape({&function, 1}).entries) {
    const std::span<const Expression> operands = node.operands();
    constexpr std::array kinks{abs, min, max};
    if (node.variables().empty() ||
        (!with_kinks && std::ranges::count(kinks, node.operation()) > 0))
      continue;
    switch (node.operation()) {
      case less:
      case less_equal:
      case floor:
      case ceil:
      case round: switches.push_back(node); break;
      case sign:
      case heaviside:
      case abs: switches.push_back(compose(less, {operands[0], 0})); break;
      case min:
      case max: switches.push_back(compose(less, {operands[0], operands[1]})); break;
      case mod: switches.push_back(compose(floor, {operands[0] / operands[1]})); break;
      default: break;
    }
  }
  return switches;
}

/// Halves the span level by level, and keeps the halves in which the switch may change.
void add_changes(const Expression& of_time, const Interval& span, std::vector<double>& times) {
  const double resolution = 1e-14 * std::max(std::abs(span.least), std::abs(span.most));
  std::vector<Interval> open{span};
  while (!open.empty() && times.size() <= most_features) {
    Points ends{2 * open.size(), {}, {}};
    for (const auto& [least, most] : open) ends.times.insert(ends.times.end(), {least, most});
    const std::vector<double> values = evaluate_on(of_time, ends);
    // Bounds that never close, as those of tan, would double the work at each level.
    const bool trusts_ends = open.size() > most_features;
    std::vector<Interval> halves;
    for (std::size_t i = 0; i < open.size(); ++i) {
      const Interval& part = open[i];
      const bool changes = std::abs(values[2 * i] - values[2 * i + 1]) > 0;
      if (part.width() <= resolution || open.size() > 4 * most_features) {
        if (changes) times.push_back(part.at(0.5));
      } else if (changes || (!trusts_ends && bounds_of(of_time, Region{{}, part}).width() > 0)) {
        halves.insert(halves.end(), {{part.least, part.at(0.5)}, {part.at(0.5), part.most}});
      }
    }
    open = std::move(halves);
  }
}

bool can_form_a_peak(const Expression& node) {
  constexpr std::array operations{exp, expm1, sech, tanh, erf, erfc, atan, power, spline};
  if (node.operation() == divide) return !node.operands()[1].variables().empty();
  return !node.variables().empty() && std::ranges::count(operations, node.operation()) > 0;
}

bool is_a_wave(const Expression& node) {
  return node.operation() == sin || node.operation() == cos || node.operation() == sinc;
}

/// The variable that does most to change the operands of the node within the piece.
Variable variable_to_cut(const Expression& node, const Region& piece) {
  std::pair best{INFINITY * 1.0, Variable::time};
  Expression operand = node.operands()[node.operation() == divide ? 1 : 0];
  if (node.operation() == spline) operand = node;
  for (const Variable variable : all_variables) {
    if (!node.variables().contains(variable) || piece(variable).width() == 0) continue;
    Region held = piece;
    held[variable] = {piece(variable).at(0.5), piece(variable).at(0.5)};
    best = std::min(best, {bounds_of(operand, held).width(), variable});
  }
  return best.second;
}

void add_pieces(const Expression& node, double range, const Region& part,
                std::vector<Region>& pieces) {
  constexpr int most_levels = 48;
  constexpr double most_of_the_range = 0.9;
  // An edge in a plane has ever more pieces, which are all alike.
  const bool is_of_time = part.time.width() > 0;
  const std::size_t most_open = is_of_time ? most_features : 256;
  std::vector<Region> open{part};
  for (int level = 0; level < most_levels && !open.empty(); ++level) {
    std::vector<Region> halves;
    for (const Region& piece : open) {
      const auto with_neighbours = [&](Variable variable) -> Interval {
        return {std::max(part(variable).least, piece(variable).at(-1)),
                std::min(part(variable).most, piece(variable).at(2))};
      };
      if (bounds_of(node, with_neighbours).width() <= most_of_the_range * range) {
        if (level > 0 && pieces.size() <= most_features) pieces.push_back(piece);
      } else if (halves.size() < most_open) {
        const Variable variable = variable_to_cut(node, piece);
        halves.emplace_back(piece)[variable].most = piece(variable).at(0.5);
        halves.emplace_back(piece)[variable].least = piece(variable).at(0.5);
      }
    }
    open = std::move(halves);
  }
}

}  // namespace

std::vector<double> switch_times(const Expression& function, const Interval& span) {
  std::vector<double> times;
  const double margin = 1e-12 * span.width();  // A switch may lie at either end.
  for (const Expression& each : switches_of(function)) {
    if (each.variables() == VariableSet{Variable::time})
      add_changes(each, {span.least - margin, span.most + margin}, times);
  }
  std::ranges::sort(times);
  return times;
}

Gaps gaps_between_jumps(const Expression& function, Axis axis, const Region& region) {
  const Interval& span = region.axes[axis];
  std::vector<std::pair<double, const void*>> jumps;
  for (const Expression& each : switches_of(function, false)) {
    if (!each.variables().contains(coordinate(axis)) ||
        !each.variables().within({coordinate(axis), Variable::time}))
      continue;
    std::vector<double> places;
    add_changes(substitute(each, {{Variable::time, region.time.at(0.5)},
                                  {coordinate(axis), Variable::time}}),
                span, places);
    for (const double place : places) jumps.emplace_back(place, each.identity());
  }
  std::ranges::sort(jumps);
  Gaps gaps;
  for (std::size_t i = 1; i < jumps.size(); ++i) {
    const double gap = jumps[i].first - jumps[i - 1].first;
    double& least = jumps[i].second == jumps[i - 1].second ? gaps.of_one : gaps.of_two;
    if (gap > 1e-9 * span.width()) least = std::min(least, gap);
  }
  return gaps;
}

bool has_a_kink_in(const Expression& function, const Region& region, std::optional<Axis> axis) {
  return std::ranges::any_of(switches_of(function), [&](const Expression& each) {
    if (axis && !each.variables().contains(coordinate(*axis))) return false;
    return !each.variables().within({Variable::time}) && bounds_of(each, region).width() > 0;
  });
}

std::vector<Region> pieces_of_peaks(const Expression& function, const Region& region,
                                    const Region& part) {
  std::vector<Region> pieces;
  for (const auto& [node, positions] : Tape({&function, 1}).entries) {
    if (!can_form_a_peak(node)) continue;
    const Interval range = bounds_of(node, region);
    if (range.is_finite() && range.width() > 0) add_pieces(node, range.width(), part, pieces);
  }
  return pieces;
}

Roughness::Roughness(const Expression& function, const Region& region,
                     const PerAxis<double>& spacings) {
  constexpr double share_of_a_peak = 0.3;
  constexpr double radians = 1.5;
  for (const Expression& each : switches_of(function)) limits_.push_back({each, 0, 0});
  for (const auto& [node, positions] : Tape({&function, 1}).entries) {
    const auto is_too_short = [&, &wave = node](Axis axis) {
      return highest_frequency(wave, coordinate(axis), region) * spacings[axis] > radians;
    };
    if (is_a_wave(node) && std::ranges::any_of(all_axes, is_too_short))
      limits_.push_back({node.operands()[0], radians, 0});
    if (!can_form_a_peak(node)) continue;
    if (const Interval range = bounds_of(node, region); range.is_finite())
      limits_.push_back({node, share_of_a_peak * range.width(), 1});
  }
}

VariableSet Roughness::within(const Region& piece) const {
  VariableSet variables;
  for (const Limit& limit : limits_) {
    const Interval bounds = bounds_of(limit.part, [&](Variable variable) -> Interval {
      return {piece(variable).at(-limit.reach), piece(variable).at(1 + limit.reach)};
    });
    if (bounds.width() > limit.change) variables = variables | limit.part.variables();
  }
  return variables;
}

double highest_frequency(const Expression& function, Variable variable, const Region& region) {
  constexpr std::size_t samples = 256;
  double highest = 0;
  for (const auto& [node, positions] : Tape({&function, 1}).entries) {
    if (!is_a_wave(node) || !node.variables().contains(variable)) continue;
    highest = std::max(highest, largest_on(derivative(node.operands()[0], variable),
                                           points_within(region, samples)));
  }
  return highest;
}

}  // namespace wigner
