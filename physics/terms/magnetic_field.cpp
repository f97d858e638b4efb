#include "physics/equation.hpp"

namespace wigner {

/// The Lorentz force turns the momentum plane by the cyclotron angle, in the metric of the masses.
/// A rotation by a is the product of the shears tan(a/2), -sin(a) and tan(a/2).
Term magnetic_field(const Description& d) {
  const Hamiltonian& h = d.hamiltonian;
  if (h.field == 0) return {};
  const auto rotation = [&h](double duration) -> Stages {
    const double angle = h.cyclotron_frequency() * duration;
    const double aspect = std::sqrt(h.mass[0] / h.mass[1]);
    const Multiply outer = shear(Axis::p_x, Axis::p_y, aspect * std::tan(angle / 2));
    return {outer, shear(Axis::p_y, Axis::p_x, -std::sin(angle) / aspect), outer};
  };
  const auto forces = [&h]() -> std::vector<Flow> {
    return {{Axis::p_x, h.field, Expression(Variable::p_y) / h.mass[1], "velocity_y", "",
             " + B⟨v_{y}⟩"},
            {Axis::p_y, -h.field, Expression(Variable::p_x) / h.mass[0], "velocity_x", "",
             " − B⟨v_{x}⟩"}};
  };
  const auto linear = [&h]() -> Linear {
    LinearPart part;
    part.rates[Axis::p_x][Axis::p_y] = h.field / h.mass[1];
    part.rates[Axis::p_y][Axis::p_x] = -h.field / h.mass[0];
    return {{part}};
  };
  return {.linear = linear, .stages = rotation, .flows = forces};
}

}  // namespace wigner
