#pragma once

#include "core/expression/bounds.hpp"
#include "core/expression/tape.hpp"

namespace wigner {

/// Scattered points of phase space and time. A variable with no values is 0.
struct Points {
  std::size_t count = 0;
  PerAxis<std::vector<double>> coordinates;
  std::vector<double> times;
};

/// The nth of a sequence that fills the unit cube evenly, for up to five dimensions.
double quasi_random(std::size_t n, std::size_t dimension);

Points points_within(const Region& region, std::size_t count);

/// For an expression of the coordinates and the time.
std::vector<double> evaluate_on(const Expression& expression, const Points& points);
std::vector<double> evaluate_on(const Tape& tape, const Points& points);

/// Times at which a function is worth looking at: even shares of the span, and one between each
/// two of its switches and within each of its pulses.
Points telling_times(const Expression& of_time, const Interval& span);

/// The largest size among those values that are finite.
double largest_on(const Expression& expression, const Points& points);

}  // namespace wigner
