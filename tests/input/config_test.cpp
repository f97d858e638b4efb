#include <fmt/format.h>

#include <locale>
#include <numbers>
#include <sstream>

#include "input/config.hpp"
#include "observables/series.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

/// The base config has 13 lines, and ends inside [time].
config::Config with_lines(const std::string& lines, const Overrides& overrides = {}) {
  return config::parse_config(base_config + lines, "folder/run.toml", overrides);
}

TEST_CASE("what is left out has its default") {
  const Description d = with_lines("").description;
  CHECK(d.hamiltonian.hbar == 1);
  CHECK(d.hamiltonian.potential.is_number(0));
  CHECK(substitute(d.hamiltonian.kinetic, {{Variable::p_x, 3}, {Variable::p_y, 1}}).value() == 5);
  CHECK(std::get<Packet>(d.initial.at(0).state).sigma[Axis::p_x] == 0.5);
  CHECK(d.observables.every == 1);
  CHECK(with_lines("").directory == "results/run");
  CHECK(d.output.projection_interval == 0.01);
  CHECK(d.output.snapshots);
  CHECK_FALSE(d.compute.propagator.has_value());
}

TEST_CASE("by default the frames stay under 1 GiB") {
  const Description d = description_with(on_points({{1024, 1024, 1024, 1024}}));
  const double frames = d.timeline.end / d.output.projection_interval + 2;
  CHECK(frames * frame_bytes(d.grid) <= 1 << 30);
  CHECK(frames * frame_bytes(d.grid) >= 1 << 29);
}

TEST_CASE("a path is relative to the config") {
  CHECK(with_lines("[output]\ndirectory = 'out'").directory == "folder/out");
}

TEST_CASE("parameters may use each other in any order, and stand for any real number") {
  const Description d = with_lines(R"toml(
[parameters]
a = "2*z"
r = "hypot(x, y)*hbar"
z = "pi"
[hamiltonian]
hbar = "a/M_PI"
mass = ["hbar", "mass_x + 1"]
potential = "r*mass_y"
kinetic = "px + py"
)toml",
                                   {"grid.x.max=a"})
                            .description;
  CHECK(d.grid[Axis::x].max == 2 * std::numbers::pi);
  CHECK(d.hamiltonian.hbar == 2);
  CHECK(substitute(d.hamiltonian.potential, {{Variable::x, 3}, {Variable::y, 4}}).value() == 30);
  CHECK(d.hamiltonian.kinetic.variables() == VariableSet{Variable::p_x, Variable::p_y});
}

TEST_CASE("a long chain of parameters needs no deep stack and no exponential time") {
  std::string lines = "[hamiltonian]\npotential = 'a0'\n[parameters]\n";
  for (int i = 0; i < 20000; ++i) {
    lines += fmt::format("a{0} = '(a{1} + a{1})/2'\n", i, i + 1);
  }
  const Description d = with_lines(lines + "a20000 = 'x'").description;
  CHECK(substitute(d.hamiltonian.potential, {{Variable::x, 3}}).value() == 3);
}

TEST_CASE("--set takes TOML, or else a bare string") {
  const Description d = description_with({"time.step = 0.25", "time.end=1/2", "grid.x.points=96",
                                          "compute.propagator=cpu", "initial.center={ p_y = 2 }",
                                          "environment.momentum_diffusion=[0, 0.5]"});
  CHECK(d.timeline.steps == 2);
  CHECK(d.grid[Axis::x].points == 96);
  CHECK(d.grid[Axis::x].max == 4);
  CHECK(d.compute.propagator == PropagatorKind::cpu);
  CHECK(std::get<Packet>(d.initial.at(0).state).center[Axis::p_y] == 2);
  CHECK(values_of(d.environment.diffusion) == std::array{0.0, 0.0, 0.0, 0.5});
}

TEST_CASE("a parameter that nothing uses is pointed out") {
  const std::string lines = "[parameters]\ncoupling = 1\n[hamiltonian]\npotential = 'coupling*x'\n";
  CHECK(with_lines(lines, {"parameters.coupling=2"}).warnings.empty());
  CHECK(with_lines(lines, {"parameters.k=2", "time.end=k"}).warnings.empty());
  check_contains(with_lines(lines, {"parameters.couplng=2"}).warnings.at(0), "parameters.couplng");
  check_contains(with_lines("[parameters]\nm = 2").unused.at(0), "no expression uses parameters.m");
}

TEST_CASE("a shortened step is said so") {
  CHECK(with_lines("", {"time.end=0.3", "time.step=0.1"}).notes.empty());
  check_contains(with_lines("", {"time.step=0.3"}).notes.at(0), "from 0.3 to 0.25");
}

TEST_CASE("the resolved text reads back to itself, and keeps the order of names") {
  const std::string text =
      with_lines(
          "[parameters]\nz = 0.1\na = '''z*\n\t2'''\n[observables.custom]\nq = 'x'\nb = 1e22\n",
          {"output.directory=out", "hamiltonian.mass=[2.0, 'a']"})
          .document.resolved_text();
  CHECK(config::parse_config(text, "again.toml").document.resolved_text() == text);
  check_contains(text, "custom = { q = \"x\", b = 1e+22 }");
  check_contains(text, "mass = [2.0, \"a\"]");
  check_contains(text, "propagator = \"auto\"");
  CHECK(text.find("directory") == std::string::npos);
}

TEST_CASE("a locale with a decimal comma changes nothing") {
  struct DecimalComma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const std::locale usual = std::locale::global(std::locale(std::locale(), new DecimalComma));
  const config::Config config = with_lines("", {"time.end=314159.2653589793", "grid.x.max='4.5'"});
  const std::string text = config.document.resolved_text();
  std::locale::global(usual);
  CHECK(config.description.timeline.end == 314159.2653589793);
  CHECK(config.description.grid[Axis::x].max == 4.5);
  check_contains(text, "end = 314159.2653589793");
}

TEST_CASE("a fault in the file is given with its line, its key and a remedy") {
  using Row = std::tuple<const char*, const char*, const char*>;
  // clang-format off
  const auto [lines, place, remedy] = GENERATE(values<Row>({
    {"stpe = 0.1", ":14: time.stpe", "did you mean time.step?"},
    {"hbar = 2", ":14: time.hbar", "did you mean hamiltonian.hbar?"},
    {"banana = 2", ":14: time.banana", "takes start, end, step, substeps and order"},
    {"stop = 2", ":14: time.stop", "takes start, end, step, substeps and order"},
    {"[output]\npath = 'out'", ":15: output.path", "output takes directory"},
    {"start = 1", ":12: time.end", "more than time.start = 1"},
    {"[parameters]\nk = 1\na = 'k(2)'", ":16: parameters.a", "write k*(...)"},
    {"[parameters]\nomega1 = 1\na = 'omega2'", ":16: parameters.a", "is not defined; define it"},
    {"[hamiltonain]\nhbar = 1", ":15: hamiltonain.hbar", "did you mean hamiltonian?"},
    {"[outputs]", ":14: outputs", "did you mean output?"},
    {"[hamiltonian]\nhbar = nan", ":15: hamiltonian.hbar", "a positive number"},
    {"[hamiltonian]\nhbar = '1 - 2'", ":15: hamiltonian.hbar", "which is -1"},
    {"[hamiltonian]\nhbar = 'x'", ":15: hamiltonian.hbar: column 1", "only the parameters"},
    {"[hamiltonian]\nhbar.value = 1", ":15: hamiltonian.hbar.value", "is not a table"},
    {"[hamiltonian]\nmass = [1, 2, 3]", ":15: hamiltonian.mass", "a pair [for x, for y]"},
    {"[hamiltonian]\nmass = [1, 2]\npotential = 'mass*x'", ":16: hamiltonian.potential", "mass_x or mass_y"},
    {"[hamiltonian]\npotential = 'x + p_x'", ":15: hamiltonian.potential: column 5", "only x, y and t"},
    {"[hamiltonian]\npotential = '2x'", ":15: hamiltonian.potential: column 2", "write 2*x"},
    {"[hamiltonian]\npotential = 'e^x'", ":15: hamiltonian.potential", "exp(...)"},
    {"[hamiltonian]\npotential = true", ":15: hamiltonian.potential", "an expression in quotes"},
    {"[hamiltonian]\nkinetic = 'r'\n[parameters]\nr = 'x'", ":15: hamiltonian.kinetic", "depends on x"},
    {"[hamiltonian]\npotential = 'omgea'\n[parameters]\nomega = 1", ":15: hamiltonian.potential", "write omega"},
    {"[parameters]\na = 'b'\nb = '2*a'", ":15: parameters.a", "a -> b -> a"},
    {"[parameters]\nt = 1", ":15: parameters.t", "reserved"},
    {"[parameters]\nmass = 1", ":15: parameters.mass", "set hamiltonian.mass"},
    {"[parameters]\nmy-name = 1", ":15: parameters.my-name", "letters, digits and _"},
    {"[parameters]\na = '1/0'", ":15: parameters.a", "a finite number"},
    {"[environment]\nmomentum_diffusion = [0.1, -0.1]", ":15: environment.momentum_diffusion", "0 or more"},
    {"[observables]\nevery = 0", ":15: observables.every", "an integer from 1"},
    {"[observables]\ncustom = 'x'", ":15: observables.custom", "{ name = ... }"},
    {"[output]\nsnapshots = 'no'", ":15: output.snapshots", "true or false"},
    {"[compute]\npropagator = 'gpu'", ":15: compute.propagator", "\"cufft\" or \"cpu\""},
    {"order = 0,01", ":14:", "decimals with a point"},
    {"order = .01", ":14:", "a digit on both sides"},
    {"[hamiltonian]\nomega = 2", ":15: hamiltonian.omega", "under [parameters]"},
    {"[output]\nsnapshots = False", ":15:", "in lower case"},
    {"[observables]\ncustom = { a = 'x' b = 'y' }", ":15:", "a comma between"},
    {"step = 1", ":14:", "each key and each [table] once"},
    {"[hamiltonian]\npotential = x^2", ":15:", "in double quotes"},
    {"[hamiltonian]\npotential = \u201cx\u201d", ":15:", "straight quotes"},
    {"a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a = 1", ":14:", "limit of 16"},
  }));
  // clang-format on
  const std::string text = lines;
  const std::string message = message_of<InputError>([&] { with_lines(text); });
  check_contains(message, std::string("folder/run.toml") + place);
  check_contains(message, remedy);
}

TEST_CASE("a fault that an override causes is given with its key and a remedy") {
  using Row = std::tuple<const char*, const char*, const char*>;
  // clang-format off
  const auto [assignment, place, remedy] = GENERATE(values<Row>({
    {"grid.x.points=64.5", "--set: grid.x.points", "an integer from 8"},
    {"grid.x.points=true", "--set: grid.x.points", "an integer from 8"},
    {"grid.x.points=7", "--set: grid.x.points", "an integer from 8"},
    {"grid.x.min=4", "run.toml:2: grid.x.max", "more than min = 4"},
    {"grid.px.points=64", "--set: grid.px.points", "did you mean grid.p_x?"},
    {"grid.x=[-8, 8, 64]", "--set: grid.x", "expected a table"},
    {"grid.x.points='2^2'", "--set: grid.x.points", "which gives 4"},
    {"time={ start = 1e9, end = '1e9 + 1', step = 0.1 }", "--set: time.start", "10^9 steps from 0"},
    {"time.step=nan", "--set: time.step", "a positive number"},
    {"time.step=0,01", "--set: time.step: column 2", "decimals with a point"},
    {"time.step=1e-10", "--set: time.step", "limit of 10^9"},
    {"time={ step = 1 }", "run.toml: time.end", "this key is missing"},
    {"time.step", "--set time.step", "KEY=VALUE"},
    {"initial.omega=1", "--set: initial.omega", "does not apply to the type \"gaussian\""},
    {"initial.type=oscillator", "run.toml:9: initial.omega", "this key is missing"},
  }));
  // clang-format on
  const Overrides overrides{assignment};
  const std::string message = message_of<InputError>([&] { description_with(overrides); });
  check_contains(message, place);
  check_contains(message, remedy);
}

TEST_CASE("a custom observable cannot take a name that is in use") {
  const std::string name =
      GENERATE("energy", "time", "purity", "negativity", "w_x_y", "W", "p_x", "mine");
  const Description d =
      description_with({"observables.custom.mine=x", "observables.integrals." + name + "=y"});
  check_contains(message_of<KeyError>([&] { return Series(d); }), "'" + name + "' is taken");
}

}  // namespace
}  // namespace wigner::testing
