// The terms with the degree m in (x, p_x) and n in (y, p_y) are spanned by the products
// (x + g p_x)^m (y + h p_y)^n, for enough slopes g and h. Pairs of slopes are taken one by one,
// each time the one that leaves the least of all such terms unexplained.

#include "physics/quadratures.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <stdexcept>

namespace wigner {
namespace {

/// As shares of the aspect of the box, in the order in which they come into use.
constexpr std::array<double, highest_degree + 1> all_shares{
    0, 0.5, -0.5, 0.25, -0.25, 0.7, -0.7, 0.6, -0.6, 0.37, -0.37, 0.12, -0.12};

using Vector = std::vector<double>;
using Degrees = std::array<int, 2>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void add(Vector& sum, double factor, const Vector& term) {
  sum.resize(std::max(sum.size(), term.size()));
  for (std::size_t i = 0; i < term.size(); ++i) sum[i] += factor * term[i];
}

double binomial(int n, int k) { return k == 0 ? 1 : binomial(n - 1, k - 1) * n / k; }

/// Calls visit(powers, coefficient) for the terms of (x + g p_x)^m (y + h p_y)^n.
void expand(const Degrees& degrees, const Pair& slopes, auto visit) {
  const auto [m, n] = degrees;
  for (int i = 0; i <= m; ++i) {
    for (int j = 0; j <= n; ++j) {
      visit(Powers{m - i, n - j, i, j},
            binomial(m, i) * std::pow(slopes[0], i) * binomial(n, j) * std::pow(slopes[1], j));
    }
  }
}

Polynomial about(const PerAxis<double>& center, Polynomial polynomial) {
  for (std::size_t axis = 0; axis < all_axes.size(); ++axis) {
    for (const auto& [powers, coefficient] : std::exchange(polynomial, {})) {
      for (Powers lower = powers; lower[axis] >= 0; --lower[axis]) {
        add_term(polynomial, lower,
                 coefficient * binomial(powers[axis], lower[axis]) *
                     std::pow(center.values[axis], powers[axis] - lower[axis]));
      }
    }
  }
  return polynomial;
}

/// The mixed terms of one polynomial that have the same degrees, and the Gram-Schmidt process that
/// explains them. Momenta are in units of the aspect.
class Component {
 public:
  Component(std::size_t of_part, const Degrees& given, const Polynomial& terms, const Pair& aspects)
      : part(of_part), degrees(given) {
    expand(degrees, {1, 1}, [&](const Powers& powers, double /*coefficient*/) {
      if (!is_mixed(powers)) return;
      const auto found = terms.find(powers);
      const double unit = std::pow(aspects[0], powers[2]) * std::pow(aspects[1], powers[3]);
      unexplained_.push_back(found == terms.end() ? 0 : found->second / unit);
    });
    size_ = std::abs(std::ranges::max(unexplained_, {}, [](double a) { return std::abs(a); }));
    for (double& entry : unexplained_) entry /= size_;
  }

  [[nodiscard]] bool is_explained() const { return dot(unexplained_, unexplained_) < 1e-24; }

  [[nodiscard]] double gain_from(const Pair& shares) const {
    return std::pow(dot(orthogonal_part(shares).first, unexplained_), 2);
  }

  void take(const Pair& shares) {
    const auto [direction, combination] = orthogonal_part(shares);
    weights.resize(combination.size());
    if (is_explained()) return;
    const double overlap = dot(direction, unexplained_);
    add(unexplained_, -overlap, direction);
    add(weights, overlap * size_, combination);
    basis_.emplace_back(direction, combination);
  }

  std::size_t part;
  Degrees degrees;
  Vector weights;  ///< For each pair of slopes that has been taken.

 private:
  /// A unit vector or 0, and the weights that give it.
  [[nodiscard]] std::pair<Vector, Vector> orthogonal_part(const Pair& shares) const {
    Vector direction;
    expand(degrees, shares, [&](const Powers& powers, double coefficient) {
      if (is_mixed(powers)) direction.push_back(coefficient);
    });
    Vector combination(weights.size() + 1);
    combination.back() = 1;
    const double whole = dot(direction, direction);
    for (int repeat = 0; repeat < 2; ++repeat) {
      for (const auto& [known, of_known] : basis_) {
        const double overlap = dot(known, direction);
        add(direction, -overlap, known);
        add(combination, -overlap, of_known);
      }
    }
    const double left = dot(direction, direction);
    const double factor = left > 1e-20 * whole ? 1 / std::sqrt(left) : 0;
    for (Vector* const vector : {&direction, &combination}) {
      for (double& entry : *vector) entry *= factor;
    }
    return {direction, combination};
  }

  Vector unexplained_;
  double size_ = 0;
  std::vector<std::pair<Vector, Vector>> basis_;
};

/// Returns the pairs that it has taken from so many shares, or nothing if those do not suffice.
std::optional<std::vector<Pair>> explain(std::vector<Component>& components, std::size_t count) {
  std::vector<Pair> taken;
  while (!std::ranges::all_of(components, &Component::is_explained)) {
    std::pair best{1e-28, std::optional<Pair>()};
    for (const double for_y : std::span(all_shares).first(count)) {
      for (const double for_x : std::span(all_shares).first(count)) {
        double gain = 0;
        for (const Component& component : components) gain += component.gain_from({for_x, for_y});
        if (gain > best.first * (1 + 1e-9)) best = {gain, Pair{for_x, for_y}};
      }
    }
    if (!best.second || taken.size() == count * count) return std::nullopt;
    for (Component& component : components) component.take(*best.second);
    taken.push_back(*best.second);
  }
  return taken;
}

std::vector<Component> components_of(const Polynomials& polynomials, const Pair& aspects) {
  std::vector<Component> components;
  for (std::size_t part = 0; part < polynomials.size(); ++part) {
    for (const auto& [powers, coefficient] : polynomials[part].terms) {
      const Degrees degrees{powers[0] + powers[2], powers[1] + powers[3]};
      const auto has_it = [&](const Component& a) {
        return a.part == part && a.degrees == degrees;
      };
      if (is_mixed(powers) && std::ranges::none_of(components, has_it))
        components.emplace_back(part, degrees, polynomials[part].terms, aspects);
    }
  }
  return components;
}

}  // namespace

Quadratures::Quadratures(Polynomials polynomials, const Grid& grid) : rest(std::move(polynomials)) {
  Pair aspects{1, 1};
  for (const auto& [index, q, p] : grid.freedoms()) {
    center[q] = grid[q].center();
    center[p] = grid[p].center();
    aspects[index] = grid[q].length() / grid[p].length();
  }
  for (ScaledPolynomial& part : rest) part.terms = about(center, part.terms);

  std::vector<Component> components;
  std::optional<std::vector<Pair>> shares;
  for (std::size_t count = 2; !shares; ++count) {
    if (count > all_shares.size()) throw std::logic_error("no shears span this polynomial");
    components = components_of(rest, aspects);
    shares = explain(components, count);
  }
  for (std::size_t n = 0; n < shares->size(); ++n) {
    const Pair slopes{(*shares)[n][0] * aspects[0], (*shares)[n][1] * aspects[1]};
    Polynomials& function = sheared.emplace_back(slopes).function;
    for (const Component& component : components) {
      const double weight = component.weights[n];
      ScaledPolynomial& part = rest[component.part];
      const auto [of_x, of_y] = component.degrees;
      if (weight != 0) function.push_back({part.factor, {{Powers{of_x, of_y, 0, 0}, weight}}});
      expand(component.degrees, slopes, [&](const Powers& powers, double coefficient) {
        add_term(part.terms, powers, -weight * coefficient);
      });
    }
  }
  rest = terms_where(rest, std::not_fn(is_mixed));
}

}  // namespace wigner
