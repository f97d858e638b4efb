#include "app/converge/converge.hpp"
#include "support/text.hpp"

namespace wigner::converge {
namespace {

std::string_view change_for(Source source) {
  return std::array{"shorten the step", "add points",
                    "widen the box"}[static_cast<std::size_t>(source)];
}

std::string advice_on(Source source, const Description& description, const HealthLog& findings) {
  if (source == Source::step) {
    const bool has_order_4 = description.order == 2;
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

std::string override_of(Axis axis, const AxisGrid& grid) {
  const std::string window =
      grid.conjugate_max ? fmt::format(", conjugate_max = {}", *grid.conjugate_max) : "";
  return fmt::format("grid.{}={{ min = {}, max = {}, points = {}{}{} }}", name_of(axis), grid.min,
                     grid.max, grid.points, window, grid.is_periodic() ? ", periodic = true" : "");
}

std::string table_of(const Study& study) {
  const auto& [description, quantities, records, findings, estimates] = study;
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
