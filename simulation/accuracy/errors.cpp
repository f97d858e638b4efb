#include "simulation/accuracy/errors.hpp"

#include "core/expression/sampling.hpp"
#include "observables/frames.hpp"
#include "simulation/negativity.hpp"

namespace wigner::accuracy {
namespace {

/// Where a weight is large only far from the state, as that of a barrier that is never reached, its
/// sqrt(<O^2>) is next to 0 and no run could meet it. These floors stand in for it.
std::vector<double> scales_of(const Description& description, const Series& series,
                              const Measured& main) {
  const double tolerance = description.accuracy.tolerance.value_or(1);
  std::vector<double> scales = main.scales;
  scales.resize(series.quantities().size());
  const auto scale_of = [&](const std::string& name) -> double& {
    return scales[series.position_of(name)];
  };
  const auto raise = [&](const std::string& name, double floor) {
    scale_of(name) = std::max(scale_of(name), floor);
  };
  raise("potential_energy", tolerance * scale_of("kinetic_energy"));
  for (const auto& [index, q, p] : description.grid.freedoms()) {
    raise("force_" + label_of(q),
          tolerance * scale_of("mean_p_" + label_of(q)) / description.timeline.duration());
  }
  // A state on a ring can have p = 0 exactly, so the next momenta give a floor.
  for (const Axis axis : description.grid.axes()) {
    const AxisGrid& momenta = description.grid[axis];
    if (!momenta.is_discrete()) continue;
    const Points points = points_within(description.region(), 16);
    for (std::size_t i = 0; i < series.probes().size(); ++i) {
      const auto at = [&](double p) {
        return substitute(series.probes()[i], {{coordinate(axis), p}});
      };
      scales[i] = std::max(scales[i], std::max(tolerance, 1e-12 / tolerance) *
                                          largest_on(at(2 * momenta.spacing()) - at(0), points));
    }
  }
  for (const CustomObservable& custom : description.observables.custom) {
    const Interval bounds =
        bounds_of(custom.weight, [](Variable) { return Interval{-1e100, 1e100}; });
    const double largest = largest_on(custom.weight, points_within(description.region(), 256));
    const bool is_bounded =
        bounds.is_finite() && std::max(-bounds.least, bounds.most) <= 1e3 * std::max(largest, 1.0);
    if (is_bounded) raise(custom.name, tolerance * std::max(-bounds.least, bounds.most));
  }
  scale_of("norm") = 1;
  if (description.observables.survival) {
    const bool is_quantum = description.hamiltonian.dynamics == Dynamics::quantum;
    scale_of("survival") = is_quantum ? 1 : std::max(1.0, scale_of("survival"));
  }
  // The sizes of the two operators of each correlation come after the series.
  for (std::size_t i = series.quantities().size();
       const Correlation& correlation : description.observables.correlations) {
    const double both = i + 1 < main.scales.size() ? main.scales[i] * main.scales[i + 1] : 0;
    for (const char* const part : {"_real", "_imag"}) raise(correlation.name + part, both / 2);
    i += 2;
  }
  if (has_purity(description.grid))
    scale_of("purity") = description.hamiltonian.dynamics == Dynamics::quantum
                             ? 1
                             : std::max(1.0, scale_of("purity"));
  return scales;
}

Records zeros_like(const Records& records, std::size_t quantities) {
  return {records.times, std::vector(quantities, std::vector<double>(records.times.size()))};
}

/// Two values that are both not finite agree.
double distance(double a, double b) {
  if (std::isfinite(a) && std::isfinite(b)) return std::abs(a - b);
  return std::isfinite(a) || std::isfinite(b) ? HUGE_VAL : 0;
}

void add_differences(double factor, const Records& a, const Records& b, Records& sums) {
  const double rounding =
      1e-11 * (sums.times.back() - sums.times.front()) + 1e-14 * std::abs(sums.times.back());
  const auto row_at = [&](const Records& records, double time) -> std::optional<Index> {
    const auto found = std::ranges::lower_bound(records.times, time - rounding);
    if (found == records.times.end() || *found > time + rounding) return std::nullopt;
    return found - records.times.begin();
  };
  for (std::size_t row = 0; row < sums.times.size(); ++row) {
    const std::optional<Index> in_a = row_at(a, sums.times[row]);
    const std::optional<Index> in_b = row_at(b, sums.times[row]);
    for (std::size_t i = 0; i < std::min(a.values.size(), sums.values.size()); ++i) {
      // A trial that has failed lacks the last row.
      if (in_a && in_b)
        sums.values[i][row] += factor * distance(a.values[i][*in_a], b.values[i][*in_b]);
      else if (row + 1 == sums.times.size())
        sums.values[i][row] = HUGE_VAL;
    }
  }
}

}  // namespace

Errors::Errors(const Description& description, const Measured& main) {
  const double tolerance = description.accuracy.tolerance.value_or(1);
  const double rounding = description.compute.precision == Precision::float64 ? 1e-15 : 2e-7;
  const Series series(description);
  const std::vector<double> scales = scales_of(description, series, main);
  const auto add = [&](const std::string& name, double scale, double share) {
    floors_.push_back({name, rounding * scale, scale, share * scale});
  };
  for (std::size_t i = 0; i < scales.size(); ++i)
    add(series.quantities()[i].name, scales[i], tolerance);
  const std::size_t planes = projections_on(description.grid).size();
  for (std::size_t i = 0; i < main.frames.values.size(); ++i) {
    const double scale = i == 0 ? 1 : std::max(1.0, std::ranges::max(main.frames.values[i]));
    add(frame_quantities(description)[planes + i].name, scale,
        i == 0 ? negativity_tolerance(tolerance) : tolerance);
  }
  add("projections", 1, tolerance);
  of_rows_ = zeros_like(main.rows, scales.size());
  of_frames_ = zeros_like(main.frames, main.frames.values.size() + 1);
}

Errors Errors::plus(double factor, const Measured& a, const Measured& b) const {
  Errors sum = *this;
  add_differences(factor, a.rows, b.rows, sum.of_rows_);
  add_differences(factor, a.frames, b.frames, sum.of_frames_);
  for (std::size_t frame = 0; frame < std::min(a.samples.size(), b.samples.size()); ++frame) {
    const Sample& first = a.samples[frame];
    double largest = 0;
    for (std::size_t i = 0; i < first.values.size(); ++i)
      largest =
          std::max(largest, distance(first.values[i], b.samples[frame].values[i]) / first.peaks[i]);
    sum.of_frames_.values.back()[frame] += factor * largest;
  }
  return sum;
}

Errors Errors::plus_drift(std::string_view name, const Measured& main) const {
  Errors sum = *this;
  const auto series = std::ranges::find(floors_, name, &Error::name) - floors_.begin();
  const std::vector<double>& values = main.rows.values[series];
  for (std::size_t row = 0; row < values.size(); ++row)
    sum.of_rows_.values[series][row] += distance(values[row], values.front());
  return sum;
}

Errors Errors::at_least(const Errors& other) const {
  Errors larger = *this;
  for (std::size_t series = 0; series < of_rows_.values.size(); ++series) {
    std::vector<double>& values = larger.of_rows_.values[series];
    std::ranges::transform(values, other.of_rows_.values[series], values.begin(), std::ranges::max);
  }
  return larger;
}

std::vector<Error> Errors::largest() const {
  std::vector<Error> errors = floors_;
  auto error = errors.begin();
  for (const Records* const records : {&of_rows_, &of_frames_}) {
    for (const std::vector<double>& values : records->values)
      (error++)->size += std::ranges::max(values);
  }
  return errors;
}

double Errors::holds_until() const {
  double time = of_rows_.times.back();
  auto floor = floors_.begin();
  for (const Records* const records : {&of_rows_, &of_frames_}) {
    for (const std::vector<double>& values : records->values) {
      const auto first = std::ranges::find_if(
          values, [&](double value) { return value + floor->size > floor->allowed; });
      if (first != values.end())
        time = std::min(time, records->times[std::max<Index>(first - values.begin(), 1) - 1]);
      ++floor;
    }
  }
  return time;
}

}  // namespace wigner::accuracy
