#include "app/converge/estimates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "app/summary.hpp"
#include "observables/grid_watch.hpp"

namespace wigner::converge {
namespace {

/// Not a number if any of them is none.
double larger(double a, double b) { return std::isnan(b) ? b : std::max(a, b); }

double largest_size(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = larger(largest, std::abs(value));
  return largest;
}

std::string_view change_for(Source source) {
  return std::array{"shorten the step", "add points",
                    "widen the box"}[static_cast<std::size_t>(source)];
}

std::string advice_on(Source source, const Description& description, const Findings& findings) {
  if (source == Source::step) {
    const bool has_order_4 = description.order == 2 && description.environment.is_reversible();
    return fmt::format("--set time.step={:.6g} divides it by {}{}",
                       description.timeline.step_size / 2, 1 << description.order,
                       has_order_4 ? ", and --set time.order=4 by far more" : "");
  }
  const bool is_box = source == Source::box;
  const Axis axis = (is_box ? peak_edge_weight(findings) : peak_spectral_tail(findings)).axis;
  const AxisGrid& grid = description.grid[axis];
  return fmt::format("begin with {}, which has the largest {}: --set '{}'", name_of(axis),
                     is_box ? "edge weight" : "spectral tail",
                     override_of(axis, is_box ? wider(grid) : finer(grid)));
}

std::string cell(double error, bool is_bound) {
  return fmt::format("{:>10}", fmt::format("{}{:.1e}", is_bound ? "<" : "", error));
}

std::string row_of(std::size_t series, double size, double total, double rounding, bool is_resolved,
                   const std::vector<Estimate>& estimates) {
  std::string row = fmt::format("{:>10.3g}", size);
  for (const Estimate& estimate : estimates) {
    row += cell(estimate.errors[series], estimate.variation.is_bound);
  }
  const Estimate& dominant = *std::ranges::max_element(
      estimates, {}, [&](const Estimate& estimate) { return estimate.errors[series]; });
  row += cell(total, dominant.variation.is_bound);
  if (!std::isfinite(total)) return row + "  not finite in some run";
  if (total <= rounding * size) return row + "  rounding";
  if (is_resolved && 3 * total > size) return row + "  0 within its error";
  return fmt::format("{}  {}: {}", row, name_of(dominant.source), change_for(dominant.source));
}

/// These cannot be 0 by symmetry, and so all error.
bool is_mean_square(const std::string& name) {
  const auto is_that_of = [&](Axis axis) { return name == fmt::format("mean_{}2", name_of(axis)); };
  return std::ranges::any_of(all_axes, is_that_of);
}

/// The error that is largest beside its series, and that series.
std::pair<double, std::size_t> worst_share(const Estimate& estimate,
                                           const std::vector<Quantity>& quantities,
                                           const std::vector<double>& sizes,
                                           const std::vector<double>& totals) {
  std::pair<double, std::size_t> worst{0, 0};
  for (std::size_t series = 0; series < sizes.size(); ++series) {
    if (10 * totals[series] < sizes[series] || is_mean_square(quantities[series].name)) {
      worst = std::max(worst, {estimate.errors[series] / sizes[series], series});
    }
  }
  return worst;
}

}  // namespace

Estimate::Estimate(Source from, Variation by, const Records& reference, Records varied)
    : source(from),
      variation(std::move(by)),
      records(std::move(varied)),
      errors(records.values.size()) {
  for (std::size_t series = 0; series < errors.size(); ++series) {
    for (std::size_t row = 0; row < records.times.size(); ++row) {
      const double difference = reference.values[series].at(row) - records.values[series][row];
      errors[series] = larger(errors[series], variation.factor * std::abs(difference));
    }
  }
}

bool would_ring(const Estimate& of_points, const Estimate& of_step,
                const std::vector<Quantity>& quantities) {
  if (of_points.variation.is_bound) return false;
  for (std::size_t series = 0; series < quantities.size(); ++series) {
    const double rounding = 1e-10 * largest_size(of_points.records.values[series]);
    if (is_mean_square(quantities[series].name) &&
        of_points.errors[series] > std::max(rounding, of_step.errors[series] / 10)) {
      return true;
    }
  }
  return false;
}

std::string report(const Description& description, const std::vector<Quantity>& quantities,
                   const Records& records, const Findings& findings,
                   const std::vector<Estimate>& estimates) {
  std::string text = "The largest error of each series over the run, estimated from\n";
  std::string heading = fmt::format("{:>10}", "size");
  for (const Estimate& estimate : estimates) {
    const Variation& variation = estimate.variation;
    text += labelled_line(
        name_of(estimate.source),
        variation.label + (variation.is_bound ? ", which gives only an upper bound" : ""));
    heading += fmt::format("{:>10}", name_of(estimate.source));
  }

  std::size_t width = 0;
  for (const Quantity& quantity : quantities) width = std::max(width, quantity.name.size());
  text += fmt::format("\n{:{}}{}{:>10}  dominant\n", "series", width, heading, "total");
  const double rounding = description.compute.precision == Precision::float64 ? 1e-12 : 1e-6;
  bool is_resolved = true;
  std::vector<double> sizes;
  std::vector<double> totals(quantities.size());
  for (std::size_t series = 0; series < quantities.size(); ++series) {
    sizes.push_back(largest_size(records.values[series]));
    for (const Estimate& estimate : estimates) totals[series] += estimate.errors[series];
    if (is_mean_square(quantities[series].name) && totals[series] > sizes.back() / 100)
      is_resolved = false;
  }
  for (std::size_t series = 0; series < quantities.size(); ++series) {
    text += fmt::format(
        "{:{}}{}\n", quantities[series].name, width,
        row_of(series, sizes[series], totals[series], rounding, is_resolved, estimates));
  }

  std::multimap<double, std::pair<Source, std::size_t>, std::greater<>> shares;
  for (const Estimate& estimate : estimates) {
    const auto [share, series] = worst_share(estimate, quantities, sizes, totals);
    shares.emplace(share, std::pair{estimate.source, series});
  }
  text += "\nWhat to change, the largest relative error first\n";
  const double negligible = std::max(rounding, shares.begin()->first / 100);
  for (const auto& [share, of] : shares) {
    const auto [source, series] = of;
    const std::string advice =
        share <= negligible ? "no need" : advice_on(source, description, findings);
    text += labelled_line(name_of(source),
                          fmt::format("{:.1e} of {}; {}", share, quantities[series].name, advice));
  }
  return text;
}

}  // namespace wigner::converge
