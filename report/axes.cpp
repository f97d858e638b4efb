#include "report/readers.hpp"

namespace wigner::report {
namespace {

double least_span_of(std::string_view series, const Description& description) {
  constexpr double share = 1e-3;
  const auto box = [&](Axis axis) {
    return description.grid[axis].max - description.grid[axis].min;
  };
  const auto is = [&](std::string_view kind, Axis axis) {
    return series == fmt::format("{}_{}", kind, name_of(axis));
  };
  for (const auto& [index, q, p] : description.grid.freedoms()) {
    if (is("mean", q)) return share * box(q);
    if (is("mean", p)) return share * box(p);
    if (is("velocity", q)) return share * box(q) / description.timeline.duration();
    if (is("force", q)) return share * box(p) / description.timeline.duration();
  }
  return series == "angular_momentum" ? share * share * box(Axis::x) * box(Axis::p_y) : 0;
}

}  // namespace

ChartAxis axis_for(std::string_view series, const Description& description) {
  if (is_monitored(series)) return {.floor = 1e-17};
  if (series == "negativity") return {.least_span = 1e-4, .includes_zero = true};
  // Rounding must not look like a drift.
  if (series == "norm" || series.starts_with("purity")) return {.least_span = 1e-9};
  return {.least_span = least_span_of(series, description)};
}

}  // namespace wigner::report
