// With dp/dt = M p, the momenta become exp(M t) p, and the positions move by the integral of that
// over the mass.

#include "core/expression/calculus.hpp"
#include "core/expression/features.hpp"
#include "physics/equation.hpp"

namespace wigner {
namespace {

using Matrix = std::array<Pair, 2>;

Matrix times(const Matrix& a, const Matrix& b, double factor = 1) {
  Matrix product{};
  for (const std::size_t i : {0, 1}) {
    for (const std::size_t j : {0, 1})
      product[i][j] = factor * (a[i][0] * b[0][j] + a[i][1] * b[1][j]);
  }
  return product;
}

Matrix plus(Matrix a, const Matrix& b, double factor = 1) {
  for (const std::size_t i : {0, 1}) {
    for (const std::size_t j : {0, 1}) a[i][j] += factor * b[i][j];
  }
  return a;
}

/// From those flows of the momenta that depend on the momenta.
Matrix rates_of(const Description& description) {
  Matrix rates{};
  for (const Flow& flow : flows_of(description)) {
    if (!momentum_axes.contains(flow.axis)) continue;
    for (const auto& [index, q, p] : description.grid.freedoms()) {
      rates[flow.axis == Axis::p_x ? 0 : 1][index] +=
          flow.factor * derivative(flow.weight, coordinate(p)).value();
    }
  }
  return rates;
}

/// exp(M t) and its integral, by their series over a short time, which is then doubled.
std::pair<Matrix, Matrix> exponential_of(const Matrix& rates, double duration) {
  constexpr int terms = 20;
  const double size = std::abs(rates[0][0]) + std::abs(rates[1][1]) +
                      std::sqrt(std::abs(rates[0][1] * rates[1][0]));
  const int doublings = std::max(0, std::ilogb(std::max(1.0, size * std::abs(duration))) + 1);
  const double time = std::ldexp(duration, -doublings);
  Matrix term{Pair{1, 0}, Pair{0, 1}};
  Matrix exponential{};
  Matrix integral{};
  for (int n = 1; n <= terms; ++n) {
    exponential = plus(exponential, term);
    integral = plus(integral, term, time / n);
    term = times(term, rates, time / n);
  }
  for (int doubling = 0; doubling < doublings; ++doubling) {
    integral = plus(integral, times(exponential, integral));
    exponential = times(exponential, exponential);
  }
  return {exponential, integral};
}

}  // namespace

LinearMotion::LinearMotion(const Description& description, double duration) {
  const Matrix rates = rates_of(description);
  const auto [exponential, integral] = exponential_of(rates, duration);
  durations = integral;
  if (exponential[1][0] != 0) {
    // Without the shrinking, exp(M t) has the determinant 1, and is the product of three shears.
    const Matrix shrinking{Pair{std::exp(-rates[0][0] * duration), 0},
                           Pair{0, std::exp(-rates[1][1] * duration)}};
    const Matrix turn = times(shrinking, exponential);
    stages = {shear(Axis::p_x, Axis::p_y, (turn[1][1] - 1) / turn[1][0]),
              shear(Axis::p_y, Axis::p_x, turn[1][0]),
              shear(Axis::p_x, Axis::p_y, (turn[0][0] - 1) / turn[1][0])};
  }
  for (const auto& [index, q, p] : description.grid.freedoms()) {
    if (rates[index][index] != 0)
      stages.emplace_back(Rescale{p, std::exp(rates[index][index] * duration), 0});
  }
}

std::optional<Pair> inverse_masses(const Description& description) {
  const Expression& kinetic = description.hamiltonian.kinetic;
  Pair inverses{};
  for (const auto& [index, q, p] : description.grid.freedoms()) {
    const Expression velocity = derivative(kinetic, coordinate(p));
    const Expression inverse = derivative(velocity, coordinate(p));
    if (!velocity.variables().within({coordinate(p)}) || !inverse.variables().empty() ||
        !substitute(velocity, {{coordinate(p), 0}}).vanishes() ||
        has_a_kink_in(kinetic, description.region())) {
      return std::nullopt;
    }
    inverses[index] = inverse.value();
  }
  return inverses;
}

}  // namespace wigner
