#include "core/expression/calculus.hpp"
#include "core/expression/sampling.hpp"
#include "physics/events.hpp"
#include "report/readers.hpp"
#include "report/thinning.hpp"

namespace wigner::report {
namespace {

/// Of the parabola through row i and its neighbours. The last step may be a shorter one.
double slope_at(std::size_t i, const std::vector<double>& times,
                const std::vector<double>& values) {
  const double before = times[i] - times[i - 1];
  const double after = times[i + 1] - times[i];
  return (after / before * (values[i] - values[i - 1]) +
          before / after * (values[i + 1] - values[i])) /
         (before + after);
}

Chart compare(Axis axis, const Hdf5Reader& file, const Description& description,
              Index most_points) {
  std::vector<Flow> terms = flows_of(description);
  std::erase_if(terms, [&](const Flow& flow) { return flow.axis != axis; });
  std::vector<Quantity> needed{{fmt::format("mean_{}", name_of(axis)), "", {}}};
  std::string formula;
  for (const Flow& term : terms) {
    needed.push_back({term.series, "", {}});
    formula += term.formula;
  }

  const Index inner_rows = file.rows() - 2;
  Envelope measured(inner_rows, most_points);
  Envelope predicted(inner_rows, most_points);
  double largest_difference = 0;
  for (Index first = 0; first < inner_rows; first += rows_in_a_piece) {
    const auto [times, values] =
        file.records(needed, first, std::min(rows_in_a_piece, inner_rows - first) + 2);
    std::vector<std::vector<double>> factors(terms.size());
    for (std::size_t k = 0; k < terms.size(); ++k)
      factors[k] = evaluate_on(terms[k].factor, {times.size(), {}, times});
    for (std::size_t i = 1; i + 1 < times.size(); ++i) {
      const bool spans_an_event = !events_between(times[i - 1], times[i + 1], description).empty();
      const double slope = spans_an_event ? NAN : slope_at(i, times, values.front());
      double rate = 0;
      for (std::size_t k = 0; k < terms.size(); ++k) rate += factors[k][i] * values[k + 1][i];
      measured.add(times[i], slope);
      predicted.add(times[i], rate);
      largest_difference = std::max(largest_difference, std::abs(slope - rate));
    }
  }
  const std::string derivative = fmt::format("d⟨{}⟩/dt", label_of(axis));
  Chart chart{.title = derivative,
              .label = "",
              .caption = fmt::format("They differ by at most {:.2g}.", largest_difference),
              .curves = {measured.curve(derivative), predicted.curve(formula)},
              .axis = axis_for(terms.front().series, description)};
  chart.curves.back().is_dashed = true;
  return chart;
}

}  // namespace

Section check_ehrenfest(const Hdf5Reader& observables, const Description& description,
                        Index most_points) {
  Section section{.title = "The Ehrenfest check",
                  .text = "It needs three rows of the series.",
                  .trajectories = {},
                  .charts = {}};
  if (observables.rows() < 3) return section;
  section.text =
      "Each mean, differentiated in time, beside what should drive it. The derivative is a central "
      "difference, whose own error grows as the square of the time between two rows.";
  if (!description.environment.absorption.vanishes()) {
    section.text +=
        " Absorption moves the means too, by taking more from one side, so the curves part while "
        "the norm falls.";
  }
  if (!description.events.empty()) section.text += " It has a gap at each event.";
  const Hamiltonian& h = description.hamiltonian;
  if (!description.accuracy.tolerance &&
      (find_jump(h.potential, description.grid, position_axes, description.timeline.start) ||
       find_jump(h.kinetic, description.grid, momentum_axes, description.timeline.start))) {
    section.text +=
        " The Hamiltonian has a jump, whose push is in no slope, so the curves part while the "
        "state touches it.";
  }
  for (const Axis axis : description.grid.axes()) {
    if (!description.grid[axis].is_periodic())
      section.charts.push_back(compare(axis, observables, description, most_points));
  }
  return section;
}

}  // namespace wigner::report
