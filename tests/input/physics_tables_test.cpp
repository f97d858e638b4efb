// The tables that hold the physics, and the combinations that are refused.

#include <fmt/format.h>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

const std::string one_freedom =
    "grid={ x = { min = -4, max = 4, points = 8 }, p_x = { min = -4, max = 4, points = 8 } }";
const std::string its_packet = "initial.sigma={ x = 1 }";

constexpr const char* mixture_config = R"toml([grid]
x = { min = -4, max = 4, points = 8 }
p_x = { min = -4, max = 4, points = 8, conjugate_max = 2 }
[time]
end = 1
step = 0.1
[parameters]
wave = "exp(2*i*x)"
[[initial]]
type = "gaussian"
sigma.x = 1
[[initial]]
type = "wavefunction"
psi = "wave"
weight = "6/2"
[[initial]]
type = "file"
path = "old/w.h5"
weight = 0
)toml";

config::Config mixture_with(const Overrides& overrides, const std::string& more_lines = "") {
  return config::parse_config(mixture_config + more_lines, "/folder/run.toml", overrides);
}

TEST_CASE("a temperature adds gamma m k T to the diffusion, and the field is B times the charge") {
  const Description d = description_with(
      {"hamiltonian={ mass = [2, 3], boltzmann = 5, charge = -2, magnetic_field = 0.25 }",
       "environment={ friction = [0.5, 0], temperature = 7, momentum_diffusion = 1 }"});
  CHECK(values_of(d.environment.diffusion) == std::array{0.0, 0.0, 36.0, 1.0});
  CHECK(d.hamiltonian.field == -0.5);
}

TEST_CASE("the weights of a mixture sum to 1, and a state of weight 0 is left out") {
  const auto weights = [](const Overrides& overrides) {
    std::vector<double> result;
    for (const Component& part : mixture_with(overrides).description.initial)
      result.push_back(part.weight);
    return result;
  };
  CHECK(weights({}) == std::vector{0.25, 0.75});
  CHECK(weights({"initial.2.weight=4"}) == std::vector{0.125, 0.375, 0.5});
  CHECK(weights({"initial[0].weight=0"}) == std::vector{1.0});
}

TEST_CASE("the resolved text of a mixture reads back to itself in any folder") {
  const std::string text = mixture_with({}).document.resolved_text();
  CHECK(config::parse_config(text, "/other/again.toml").document.resolved_text() == text);
  check_contains(text, "[[initial]]\ntype = \"file\"\nweight = 0\npath = \"/folder/old/w.h5\"");
  check_contains(text, "kinetic = \"p_x^2/(2*mass_x)\"");
}

TEST_CASE("the resolved text of a field and a bath reads back, though it has a kinetic energy") {
  const Overrides overrides{"hamiltonian.magnetic_field=1",
                            "environment={ friction = 1, temperature = 1 }"};
  const std::string text =
      config::parse_config(base_config, "run.toml", overrides).document.resolved_text();
  CHECK(config::parse_config(text, "again.toml").description.hamiltonian.field == 1);
}

TEST_CASE("a fault in a mixture is given with its line and its state") {
  const auto fault = [](const Overrides& overrides, const std::string& lines = "") {
    return message_of<InputError>([&] { mixture_with(overrides, lines); });
  };
  check_contains(fault({}, "psi = 'x'"), "run.toml:20: initial.2.psi: this key does not apply");
  check_contains(fault({}, "wieght = 1"),
                 "initial.2.wieght: unknown key; did you mean initial.weight?");
  check_contains(fault({}, "[[initial]]"), "initial.3.type: this key is missing");
  check_contains(fault({}, "[initial]"), "head each state of a mixture with [[initial]]");
  check_contains(fault({"initial.center.x=1"}), "as in initial.0.type");
  check_contains(fault({"initial.7.type=ground"}), "without a gap");
  check_contains(fault({"initial.1.weight=-1"}), "0 or more");
  check_contains(fault({"initial.0.weight=0", "initial.1.weight=0"}), "the weights sum to 0");
  std::string many;
  for (int state = 0; state < 998; ++state) many += "[[initial]]\ntype = 'ground'\n";
  check_contains(fault({}, many), "1001 states, more than the limit of 1000");
}

TEST_CASE("with one degree of freedom the second half of a pair is pointed out") {
  check_contains(mixture_with({"hamiltonian.mass=[1, 2]"}).unused.at(0),
                 "hamiltonian.mass uses only the first");
}

TEST_CASE("what has no meaning or no method is refused with the reason") {
  using Row = std::tuple<Overrides, const char*, const char*>;
  const std::string field = "hamiltonian.magnetic_field=1";
  const std::string kinetic = "hamiltonian.kinetic=p_x^4 + p_y^4";
  // clang-format off
  const std::vector<Row> rows{
    {{field, kinetic}, "hamiltonian.kinetic", "only for K = p^2/(2 mass)"},
    {{kinetic, "environment={ friction = 1, temperature = [0, 1] }"}, "hamiltonian.kinetic", "Gibbs state only for"},
    {{field, "initial={ type = 'ground', level = 1 }"}, "initial.level", "give it as a wavefunction"},
    {{field, "initial.sigma.p_x=1"}, "initial.sigma.p_y", "both momentum widths, or neither"},
    {{"hamiltonian.magnetic_field=40"}, "time.step", "more than a quarter turn"},
    {{"time.order=3"}, "time.order", "expected 2 or 4, not 3"},
    {{one_freedom, its_packet, field}, "hamiltonian.magnetic_field", "two degrees of freedom"},
    {{one_freedom}, "initial.sigma.y", "one degree of freedom"},
    {{one_freedom, its_packet, "hamiltonian.potential=x*y"}, "hamiltonian.potential: column 3", "one degree of freedom"},
    {{one_freedom, "grid.y={ min = 0, max = 1, points = 8 }"}, "grid.p_y", "this is missing"},
    {{"grid.x.conjugate_max=3.2"}, "grid.x.conjugate_max", "at most pi/spacing = 3.141592654"},
    {{"grid.x.conjugate_max=0.1"}, "grid.x.conjugate_max", "every mode but the constant one"},
    {{"environment.absorption=p_x"}, "environment.absorption", "use only x, y and t"},
    {{"hamiltonian.potential=i*x"}, "hamiltonian.potential", "only psi, a filter and an operator are complex"},
    {{"initial={ type = 'wavefunction', psi = 'exp(j*x)' }"}, "initial.psi", "write i for the imaginary unit"},
    {{"initial={ type = 'wavefunction', psi = 'erf(i*x)' }"}, "initial.psi", "erf takes real values only"},
    {{"initial={ type = 'wavefunction', psi = 'p_x' }"}, "initial.psi", "cannot stand here"},
    {{"initial={ type = 'thermal', temperature = -1 }"}, "initial.temperature", "0 or more"},
    {{"initial={ type = 'ground', temperature = 1 }"}, "initial.temperature", "does not apply"},
    {{"initial.psi=x"}, "initial.psi", "does not apply to the type \"gaussian\""},
  };
  // clang-format on
  for (const Row& row : rows) {
    const std::string message = message_of<InputError>([&] { description_with(std::get<0>(row)); });
    check_contains(message, fmt::format(": {}: ", std::get<1>(row)));
    check_contains(message, std::get<2>(row));
  }
}

TEST_CASE("a value that happens to have no effect refuses nothing") {
  const Description d = description_with(
      {"time.order=4", "hamiltonian={ kinetic = 'p_x^4', charge = 0, magnetic_field = 1 }",
       "parameters.g=0", "environment={ temperature = 1, absorption = 'g' }"});
  CHECK(d.environment.is_reversible());
}

}  // namespace
}  // namespace wigner::testing
