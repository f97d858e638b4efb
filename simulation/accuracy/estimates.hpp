#pragma once

// The errors of a run, from its differences to runs with another step, spacing or box.

#include "core/measurements.hpp"
#include "physics/description.hpp"

namespace wigner::converge {

/// Where an error comes from.
enum class Source : std::uint8_t { step, points, box };

constexpr std::string_view name_of(Source source) {
  return std::array{"step", "points", "box"}[static_cast<std::size_t>(source)];
}

struct Variation {
  std::string label;  ///< "half the step"
  Description description;
  double factor = 1;  ///< The error of the original over its difference from this run.
  /// The run is the worse one, so the difference is its error, and more than the original's.
  bool is_bound = false;
};

/// The best first. Each later one is for when those before it cannot run.
std::vector<Variation> variations_for(Source source, const Description& description);
Variation wider_on_finer_grid(const Description& finer);

/// An axis with a quarter more points, in the same box or with the same spacing.
AxisGrid finer(const AxisGrid& axis);
AxisGrid wider(const AxisGrid& axis);

/// The largest error of each series from one source.
struct Estimate {
  Estimate(Source from, Variation by, const Records& reference, Records varied);

  Source source;
  Variation variation;
  Records records;  ///< Of that variation.
  std::vector<double> errors;
};

/// Not a number if any of them is none.
double largest_size(const std::vector<double>& values);

/// These series cannot be 0 by symmetry, and so all error.
bool is_mean_square(const std::string& name);

/// A coarse grid rings out to the edges of its box, so a wider box changes its error too. If that
/// error matters, only the finer grid can show what the box alone does.
bool would_ring(const Estimate& of_points, const Estimate& of_step,
                const std::vector<Quantity>& quantities);

}  // namespace wigner::converge
