#pragma once

#include <string>
#include <vector>

#include "app/converge/variations.hpp"
#include "core/findings.hpp"
#include "core/measurements.hpp"

namespace wigner::converge {

/// The largest error of each series from one source.
struct Estimate {
  Estimate(Source from, Variation by, const Records& reference, Records varied);

  Source source;
  Variation variation;
  Records records;  ///< Of that variation.
  std::vector<double> errors;
};

/// A coarse grid rings out to the edges of its box, so a wider box changes its error too. If that
/// error matters, only the finer grid can show what the box alone does.
bool would_ring(const Estimate& of_points, const Estimate& of_step,
                const std::vector<Quantity>& quantities);

/// The table of the errors, and what to change. `records` and `findings` are those of the config.
std::string report(const Description& description, const std::vector<Quantity>& quantities,
                   const Records& records, const Findings& findings,
                   const std::vector<Estimate>& estimates);

}  // namespace wigner::converge
