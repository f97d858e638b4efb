#include "propagators/slabs/slab_plan.hpp"

#include <algorithm>
#include <map>

#include "core/expression/separation.hpp"
#include "propagators/field_solver.hpp"

namespace wigner::slabs {
namespace {

/// Stages in a row that act on the momenta, or on the positions.
struct Segment {
  bool is_of_positions = false;
  Stages stages;
  /// The same as those along x and those along y, which commute. Empty if they do not separate.
  std::optional<std::array<Stages, 2>> by_freedom;
};

Axis first_axis_of(const Stage& stage) {
  const auto* const rescale = std::get_if<Rescale>(&stage);
  return rescale != nullptr ? rescale->along : std::get<Multiply>(stage).spectral.first;
}

/// Whether it leaves the other position alone, and has a factor for each momentum.
bool is_along_one_position(const Multiply& stage) {
  const auto [along, last] = stage.spectral;
  const auto separates = [](const Expression& part) {
    return split_sum(part, variables_of(Axis::p_x), variables_of(Axis::p_y)).has_value();
  };
  return along == last &&
         !stage.variables().meets(variables_of(along == Axis::x ? Axis::y : Axis::x)) &&
         separates(stage.phase) && separates(stage.damping);
}

std::optional<std::array<Stages, 2>> sorted_by_freedom(const Stages& stages) {
  std::array<Stages, 2> sorted;
  const auto add = [&](const Stage& stage) {
    sorted.at(first_axis_of(stage) == Axis::x ? 0 : 1).push_back(stage);
  };
  for (const Stage& stage : stages) {
    const auto* const multiply = std::get_if<Multiply>(&stage);
    if (multiply == nullptr) {
      add(stage);
      continue;
    }
    const auto halves = split_by_freedom(*multiply);
    for (const Multiply& part :
         halves ? std::span<const Multiply>(*halves) : std::span(multiply, 1)) {
      if (!is_along_one_position(part)) return std::nullopt;
      add(part);
    }
  }
  return sorted;
}

/// The last is of the momenta, and may be empty.
std::vector<Segment> segments_of(const Stages& body, const Grid& grid) {
  std::vector<Segment> segments;
  for (const Stage& stage : body) {
    const bool is_of_positions = position_axes.contains(first_axis_of(stage));
    if (segments.empty() || segments.back().is_of_positions != is_of_positions)
      segments.emplace_back().is_of_positions = is_of_positions;
    segments.back().stages.push_back(stage);
  }
  if (segments.empty() || segments.back().is_of_positions) segments.emplace_back();
  for (Segment& segment : segments) {
    if (segment.is_of_positions && grid.has(Axis::y))
      segment.by_freedom = sorted_by_freedom(segment.stages);
  }
  return segments;
}

/// Half of the rows, or fewer that still fill a GPU. Equal pieces share their kernels, and
/// `cpu` takes rows in pairs.
Index rows_in_a_piece(const Partition& partition) {
  constexpr std::size_t ample_bytes = 256 << 20;
  const Index rows = partition.rows();
  const Index stride = rows % 2 == 0 ? 2 : 1;
  Index piece = stride;
  while (rows % piece != 0 || (2 * piece < rows && piece * partition.row_bytes() < ample_bytes))
    piece += stride;
  return piece;
}

class Planner {
 public:
  Planner(const Problem& whole, const Partition& partition, std::vector<SlabPlan::Part>& parts)
      : whole_(whole),
        partition_(partition),
        segments_(segments_of(whole.scheme.body, whole.grid)),
        parts_(parts) {}

  SlabPlan::Route route_from(Axis split, bool alternates) {
    SlabPlan::Route route;
    for (const Segment& segment : segments_) {
      if (!segment.is_of_positions) {
        if (split == Axis::p_x || !alternates) split = Axis::x;
        route.push_back({split, std::nullopt, part_for(segment.stages, split)});
      } else if (!segment.by_freedom) {
        split = Axis::p_x;
        route.push_back({split, std::nullopt, part_for(segment.stages, split)});
      } else {
        split = add_separable(*segment.by_freedom, split, route);
      }
    }
    return route;
  }

 private:
  /// Returns the split that it ends on.
  Axis add_separable(const std::array<Stages, 2>& stages, Axis split, SlabPlan::Route& route) {
    const auto& [along_x, along_y] = stages;
    if (along_x.empty() || along_y.empty()) {
      split = along_x.empty() ? Axis::x : Axis::y;
      route.push_back({split, std::nullopt, part_for(along_x.empty() ? along_y : along_x, split)});
    } else if (split == Axis::x) {
      route.push_back({Axis::y, part_for(along_y, Axis::x, true), part_for(along_x, Axis::y)});
    } else {
      route.push_back({Axis::y, std::nullopt, part_for(along_x, Axis::y)});
      route.push_back({Axis::x, part_for(along_y, Axis::x, true), std::nullopt});
    }
    return route.back().to;
  }

  std::size_t part_for(const Stages& stages, Axis split, bool is_on_rows = false) {
    const auto [known, is_new] = numbers_.try_emplace({&stages, split}, parts_.size());
    if (!is_new) return known->second;
    Problem problem = whole_;
    problem.grid = partition_.slab(split);
    if (is_on_rows) problem.grid[Axis::x].points = rows_in_a_piece(partition_);
    problem.scheme.body = stages;
    if (&stages != &segments_.back().stages) {
      problem.has_a_kick = false;
      problem.probes = FactoredProbes({});
      problem.scheme.after_opening.reset();
      const auto looks_up_the_field = [](const Stage& stage) {
        return std::holds_alternative<Multiply>(stage) && std::get<Multiply>(stage).field_delay;
      };
      if (std::ranges::none_of(stages, looks_up_the_field)) problem.scheme.field.reset();
    }
    parts_.push_back({split, std::move(problem)});
    return known->second;
  }

  const Problem& whole_;
  const Partition& partition_;
  std::vector<Segment> segments_;
  std::vector<SlabPlan::Part>& parts_;
  std::map<std::pair<const Stages*, Axis>, std::size_t> numbers_;
};

SlabCost cost_of(const Problem& whole, const Partition& partition, bool alternates,
                 const TableBytes& table_bytes) {
  const SlabPlan plan(whole, partition, alternates);
  SlabCost cost{.alternates = alternates,
                .state_bytes = static_cast<double>(partition.memory_bytes())};
  std::map<Axis, double> shared_scratch;  // For each split that has a field.
  for (const auto& [split, problem] : plan.parts) {
    const Tables tables = table_bytes(problem);
    cost.table_bytes += tables.bytes;
    if (!problem.scheme.field) continue;
    const auto [scratch, is_new] = shared_scratch.try_emplace(split, 0);
    if (is_new) cost.table_bytes += field_bytes(problem.scheme.field->second);
    if (tables.scratch_bytes <= scratch->second) cost.table_bytes -= tables.scratch_bytes;
    scratch->second = std::max(scratch->second, tables.scratch_bytes);
  }
  if (std::ranges::count(plan.parts, Axis::p_x, &SlabPlan::Part::split) > 0)
    cost.table_bytes += static_cast<double>(partition.row_bytes());

  const double weight = 1 / static_cast<double>(plan.routes.size());
  Axis split = plan.routes.back().back().to;
  for (const SlabPlan::Route& route : plan.routes) {
    for (const SlabPlan::Leg& leg : route) {
      for (const Axis other : {split, leg.to}) {
        if (split == leg.to || other == Axis::x) continue;
        cost.exchanges += weight;
        cost.bytes_sent += weight * partition.bytes_sent(other);
      }
      split = leg.to;
    }
  }
  return cost;
}

}  // namespace

SlabPlan::SlabPlan(const Problem& whole, const Partition& partition, bool alternates) {
  if (alternates) {
    Planner planner(whole, partition, parts);
    routes = {planner.route_from(Axis::x, true)};
    if (routes.front().back().to != Axis::x)
      routes.insert(routes.begin(), planner.route_from(Axis::y, true));
    if (routes.front().back().to == Axis::x) return;
    parts.clear();
  }
  routes = {Planner(whole, partition, parts).route_from(Axis::x, false)};
}

SlabCost cost_on_slabs(const Problem& whole, int processes, const TableBytes& table_bytes) {
  constexpr double negligible_bytes = 16 << 20;
  const Partition first{whole.grid, whole.precision, 0, processes};
  const SlabCost plain = cost_of(whole, first, false, table_bytes);
  const SlabCost alternating = cost_of(whole, first, true, table_bytes);
  const double more = alternating.table_bytes - plain.table_bytes;
  const bool pays = alternating.exchanges < plain.exchanges &&
                    more <= std::max(negligible_bytes, 0.1 * plain.state_bytes);
  return pays ? alternating : plain;
}

}  // namespace wigner::slabs
