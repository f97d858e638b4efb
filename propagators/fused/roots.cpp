#include <cmath>
#include <numbers>

#include "propagators/fused/pass_source.hpp"

namespace wigner::fused {
namespace {

/// To a float. g++ 12 drops a cast there and back when it vectorises two of them.
double rounded(double value) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  constexpr int digits = std::numeric_limits<float>::digits;
  return std::ldexp(std::round(std::ldexp(fraction, digits)), exponent - digits);
}

std::complex<double> best_floats_for(std::complex<double> exact) {
  if (std::abs(exact.imag()) > std::abs(exact.real())) {
    const std::complex<double> swapped = best_floats_for({exact.imag(), exact.real()});
    return {swapped.imag(), swapped.real()};
  }
  const auto cost = [&](std::complex<double> root) {
    constexpr double weight_of_size = 100;  // About the steps in which a state turns by a radian.
    return weight_of_size * std::abs(std::norm(root) - 1) + std::abs(std::arg(root / exact));
  };

  constexpr int farthest = 8;
  constexpr double last_bit = 0x1p-24;
  std::complex<double> best{rounded(exact.real()), rounded(exact.imag())};
  for (int bits = -farthest; bits <= farthest; ++bits) {
    const double re = rounded(exact.real() + bits * last_bit);
    if (std::abs(re) > 1) continue;
    const std::complex<double> root{re,
                                    std::copysign(rounded(std::sqrt(1 - re * re)), exact.imag())};
    if (cost(root) < cost(best)) best = root;
  }
  return best;
}

}  // namespace

std::complex<double> root_of_unity(Index k, Index order, Precision precision) {
  // With the extra digits each part rounds correctly, which keeps the drift of the norm least.
  const long double angle = -2 * std::numbers::pi_v<long double> * k / order;
  const auto part = [&](long double value) {
    return static_cast<double>(4 * k % order == 0 ? std::round(value) : value);
  };
  const std::complex<double> root{part(std::cos(angle)), part(std::sin(angle))};
  return precision == Precision::float64 ? root : best_floats_for(root);
}

}  // namespace wigner::fused
