#pragma once

#include <array>
#include <charconv>
#include <cmath>

namespace wigner {

/// The decimal of up to 12 digits that lies within `rounding` of the value, or else the value.
/// A time or a grid point that is meant to be 0.1 then equals the 0.1 that somebody types.
inline double as_typed(double value, double rounding) {
  if (std::abs(value) < rounding) return 0;
  std::array<char, 32> text{};
  const char* const end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, 11).ptr;
  double decimal = value;
  std::from_chars(text.begin(), end, decimal);
  return std::abs(decimal - value) <= rounding ? decimal : value;
}

}  // namespace wigner
