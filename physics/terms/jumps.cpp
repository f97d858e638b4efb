// rate (L rho L+ - {L+ L, rho}/2), for L = R + i I. With u(f) = -{z, f} for the Poisson bracket,
// the means of the coordinates z move at the rate hbar (R u(I) - I u(R)). If L is linear, that flow
// and the diffusion (hbar^2/2) (u(R) u(R)' + u(I) u(I)') are all that it does.

#include <fmt/format.h>

#include "core/expression/calculus.hpp"
#include "core/shifts.hpp"
#include "physics/equation.hpp"
#include "support/errors.hpp"

namespace wigner {
namespace {

template <class Value>
PerAxis<Value> u_of(const PerAxis<Value>& slopes, const Value& field) {
  using enum Axis;
  return {{-slopes[p_x], -slopes[p_y], slopes[x] - field * slopes[p_y],
           slopes[y] + field * slopes[p_x]}};
}

PerAxis<Expression> u_of(const Expression& f, const Description& d) {
  PerAxis<Expression> slopes;
  for (const Axis axis : d.grid.axes()) slopes[axis] = derivative(f, coordinate(axis));
  const double field = d.hamiltonian.field;
  return u_of(slopes, field == 0 ? 0 : Expression::parameter("field", field));
}

Expression speed_of(const Jump& jump, Axis axis, const Description& d) {
  const auto& [re, im] = jump.function;
  return (Coefficient(jump.rate) * d.hamiltonian.hbar).expression("hbar rate") *
         (re * u_of(im, d)[axis] - im * u_of(re, d)[axis]);
}

/// factor(t) (slopes . z + constant)
struct LinearForm {
  Expression factor;
  PerAxis<double> slopes{};
  double constant = 0;
};

std::vector<LinearForm> forms_of(const Expression& linear) {
  std::vector<LinearForm> forms;
  for (const auto& [factor, terms] : as_polynomials(linear).value_or(Polynomials{})) {
    LinearForm& form = forms.emplace_back(factor);
    for (const auto& [powers, coefficient] : terms) {
      const auto axis = std::ranges::find(powers, 1) - powers.begin();
      (degree_of(powers) == 0 ? form.constant : form.slopes.values.at(axis)) = coefficient;
    }
  }
  return forms;
}

/// Sums parts with the same factor, in which what cancels to rounding is 0.
class PartSum {
 public:
  LinearPart& with_factor(const Expression& factor) {
    const auto same = std::ranges::find_if(
        parts, [&](const LinearPart& part) { return is_same_tree(part.factor, factor); });
    return same != parts.end() ? *same : parts.emplace_back(factor);
  }

  static void add(double& sum, double term) {
    sum = std::abs(sum + term) <= 1e-14 * std::abs(term) ? 0 : sum + term;
  }

  LinearParts parts;
};

void add_jump(const Jump& jump, const Description& d, PartSum& sum) {
  const bool is_constant = jump.rate.variables().empty();
  const double hbar = d.hamiltonian.hbar;
  const double size = hbar * (is_constant ? jump.rate.value() : 1);
  const auto u = [&](const LinearForm& form) { return u_of(form.slopes, d.hamiltonian.field); };
  const auto for_each_pair = [&](const Expression& a, const Expression& b, auto visit) {
    for (const LinearForm& first : forms_of(a)) {
      for (const LinearForm& second : forms_of(b)) {
        const Expression factor = first.factor * second.factor * (is_constant ? 1 : jump.rate);
        for (const Axis row : all_axes) visit(first, second, row, sum.with_factor(factor));
      }
    }
  };
  const auto& [re, im] = jump.function;
  for_each_pair(re, im, [&](const LinearForm& r, const LinearForm& i, Axis row, LinearPart& part) {
    for (const Axis column : all_axes) {
      PartSum::add(part.rates[row][column], size * u(i)[row] * r.slopes[column]);
      PartSum::add(part.rates[row][column], -size * u(r)[row] * i.slopes[column]);
    }
    PartSum::add(part.push[row], size * u(i)[row] * r.constant);
    PartSum::add(part.push[row], -size * u(r)[row] * i.constant);
  });
  for (const Expression& f : {re, im}) {
    for_each_pair(f, f, [&](const LinearForm& a, const LinearForm& b, Axis row, LinearPart& part) {
      for (const Axis column : all_axes) {
        PartSum::add(part.diffusion[row][column],
                     size * hbar / 4 * (u(a)[row] * u(b)[column] + u(b)[row] * u(a)[column]));
      }
    });
  }
}

/// Its parts for each factor must be diffusions in their own right.
void require_steady_slant(const Jump& jump, const Description& d) {
  std::vector<LinearForm> forms = forms_of(jump.function.re);
  std::ranges::copy(forms_of(jump.function.im), std::back_inserter(forms));
  std::erase_if(forms, [](const LinearForm& form) { return form.slopes == PerAxis<double>{}; });
  const auto differs = [&](const LinearForm& form) {
    return !is_same_tree(form.factor, forms.front().factor);
  };
  if (std::ranges::none_of(forms, differs)) return;
  PartSum own;
  add_jump(jump, d, own);
  if (std::ranges::none_of(own.parts, is_slanted, &LinearPart::diffusion)) return;
  throw KeyError(jump.key + ".operator",
                 "this diffuses along a line between the positions and the momenta, and that line "
                 "turns with t, which no shear can follow; go to a frame that turns with it, or "
                 "write constant operators with rates that depend on t");
}

Exponent exponent_of(const Jump& jump, AxisRange axes, const Description& d) {
  const double hbar = d.hamiltonian.hbar;
  const Expression rate = Coefficient(jump.rate).expression("rate");
  if (d.hamiltonian.dynamics == Dynamics::quantum) {
    const auto [left, right] = from_both_sides(jump.function, d.grid, hbar, axes);
    return {rate * (left * conjugate(right)).im,
            rate / 2 * squared_modulus({left.re - right.re, left.im - right.im})};
  }
  Expression phase = 0;
  ComplexExpression change{0};
  for (const Axis axis : d.grid.axes()) {
    if (axes.contains(axis)) continue;
    const Expression k = wave_number(axis);
    phase = phase - speed_of(jump, axis, d) * k;
    change = {change.re + u_of(jump.function.re, d)[axis] * k,
              change.im + u_of(jump.function.im, d)[axis] * k};
  }
  const Expression h = Expression::parameter("hbar", hbar);
  return {phase, rate / 2 * squared_modulus(change * ComplexExpression{h})};
}

}  // namespace

bool is_linear(const Jump& jump) {
  return std::ranges::all_of(std::array{jump.function.re, jump.function.im},
                             [](const Expression& f) {
                               const std::optional<Polynomials> polynomials = as_polynomials(f);
                               return polynomials && is_of_degree(*polynomials, 1);
                             });
}

LinearParts flow_of_linear_jumps(const Description& description) {
  PartSum sum;
  for (const Jump& jump : description.environment.jumps) {
    if (!is_linear(jump)) continue;
    require_steady_slant(jump, description);
    add_jump(jump, description, sum);
  }
  return sum.parts;
}

Term linear_jumps(const Description& d) {
  LinearParts upright = flow_of_linear_jumps(d);
  if (upright.empty()) return {};
  LinearParts outside_kicks = upright;
  std::vector<ShearedPart> sheared;
  for (std::size_t n = 0; n < upright.size(); ++n) {
    for (const SlantedDiffusion& slanted : take_slanted(upright[n].diffusion, d.grid)) {
      const Expression rate = upright[n].factor * slanted.rate;
      sheared.push_back({slanted.shear, [rate](const Substep& substep) {
                           return Exponent{0, substep.mean_of(rate)};
                         }});
    }
    for (const Axis p : {Axis::p_x, Axis::p_y}) {
      LinearPart& part = outside_kicks[n];
      part.push[p] = part.rates[p][Axis::x] = part.rates[p][Axis::y] = 0;
      for (const Axis other : {Axis::p_x, Axis::p_y})
        part.diffusion[p][other] -= upright[n].diffusion[p][other];
    }
  }

  const auto exponent = [&d, upright](AxisRange moved, const Substep& substep) -> Exponent {
    const std::size_t row = moved == position_axes ? 0 : 2;
    const Matrix<5> rates = rates_at(upright, 0);
    const Shear flow{moved, rates.block(row, 2 - row), {rates[row][4], rates[row + 1][4]}};
    const Expression rate = damping_rate(diffusion_at(upright, 0).block(row, row), moved, d.grid);
    return {substep.duration * substep.mean_of(flow.stage(d.grid).phase), substep.mean_of(rate)};
  };
  return {.kick = std::bind_front(exponent, momentum_axes),
          .drift = std::bind_front(exponent, position_axes),
          .sheared = [sheared] { return sheared; },
          .linear = [outside_kicks] { return Linear{outside_kicks}; }};
}

/// A function of the positions multiplies rho(a, b) by exp(rate dt (L(a) conj L(b) - |L(a)|^2/2 -
/// |L(b)|^2/2)). Classical dynamics takes that to second order in a - b. The flows are of all
/// jumps.
Term other_jumps(const Description& d) {
  if (d.environment.jumps.empty()) return {};
  Term term;
  for (const AxisRange axes : {position_axes, momentum_axes}) {
    std::vector<Jump> jumps = d.environment.jumps;
    std::erase_if(jumps,
                  [&](const Jump& a) { return axes_of(a.function) != axes || is_linear(a); });
    if (jumps.empty()) continue;
    (axes == position_axes ? term.kick : term.drift) = [&d, jumps, axes](const Substep& substep) {
      Exponent sum;
      for (const Jump& jump : jumps) {
        const auto [phase, rate] = exponent_of(jump, axes, d);
        sum = {sum.phase + substep.duration * substep.mean_of(phase),
               sum.rate + substep.mean_of(rate)};
      }
      return sum;
    };
  }
  term.flows = [&d] {
    std::vector<Flow> flows;
    for (const Axis axis : d.grid.axes()) {
      Expression speed = 0;
      for (const Jump& jump : d.environment.jumps) speed = speed + speed_of(jump, axis, d);
      flows.push_back({axis, 1, speed, fmt::format("jump_drift_{}", name_of(axis)),
                       fmt::format("rate at which the jumps move the mean of {}", name_of(axis)),
                       " + jumps"});
    }
    return flows;
  };
  return term;
}

}  // namespace wigner
