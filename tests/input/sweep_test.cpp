#include "input/sweep.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

config::Sweep sweep_of(const std::string& lines, const Overrides& overrides = {}) {
  return config::Sweep(
      {"run.toml", base_config + ("[parameters]\na = 2\n[sweep.values]\n" + lines), overrides});
}

std::string values_of(const config::Sweep& sweep) {
  config::Value list;
  list.items = sweep.table().keys.front().values;
  return to_text(list);
}

TEST_CASE("a range has the values that somebody would type, and both its ends") {
  const auto range = [](const std::string& parts) {
    return values_of(sweep_of("parameters.a = { " + parts + " }"));
  };
  CHECK(range("start = 0.1, stop = 0.5, count = 5") == "0.1, 0.2, 0.3, 0.4, 0.5");
  CHECK(range("start = 0.2, stop = -0.1, count = 4") == "0.2, 0.1, 0.0, -0.1");
  CHECK(range("start = 0, stop = 1, count = 4") ==
        "0.0, 0.3333333333333333, 0.6666666666666666, 1.0");
  CHECK(range("start = 1e-4, stop = 1e-1, count = 4, scale = 'log'") == "0.0001, 0.001, 0.01, 0.1");
  CHECK(range("start = -1e-30, stop = -1e-34, count = 3, scale = 'log'") ==
        "-1e-30, -1e-32, -1e-34");
  CHECK(range("start = 'a', stop = 'a*pi', count = 2") == "2.0, 6.283185307179586");
  CHECK(range("start = 3, stop = 3, count = 1") == "3.0");
  CHECK(
      values_of(sweep_of("grid.x.points = { start = 16, stop = 128, count = 4, scale = 'log' }")) ==
      "16, 32, 64, 128");
}

TEST_CASE("the axes of a product are in the order of the file, with the last fastest") {
  const config::Sweep sweep = sweep_of("time.end = [1, 2]\n'parameters.count' = [3, 4, 5]");
  CHECK(sweep.count() == 6);
  CHECK(sweep.label(4) == "run 4 (time.end = 2, parameters.count = 4)");
  CHECK(sweep.config_of(4).description.timeline.end == 2);
}

TEST_CASE("a swept key is the same quoted or dotted, in the file and in --set") {
  const std::string line = GENERATE("'time.end' = [1]", "time.end = [1]", "time = { end = [1] }",
                                    "'time.end' = { start = 1, stop = 2, count = 3 }");
  const std::string key = GENERATE("sweep.values.time.end", "sweep.values.\"time.end\"");
  const config::Sweep sweep = sweep_of(line, {key + "=[7, 8]"});
  CHECK(sweep.table().keys.size() == 1);
  CHECK(values_of(sweep) == "7, 8");
}

TEST_CASE("a frozen sweep has the same runs") {
  const config::Sweep sweep = sweep_of(
      "time.end = ['a', 0.30000000000000004]\n"
      "parameters.b = { start = 'a/3', stop = 9, count = 3, scale = 'log' }",
      {"observables.custom={ z = 'b*x', c = 'y' }", "environment={}", "hamiltonian.mass=[1, 2]"});
  const config::Sweep frozen({"elsewhere/config.toml", sweep.frozen_text(), {}});
  CHECK(!frozen.difference_from(sweep));
  CHECK(frozen.frozen_text() == sweep.frozen_text());
  for (Index run = 0; run < sweep.count(); ++run) {
    CHECK(frozen.config_of(run).document.resolved_text() ==
          sweep.config_of(run).document.resolved_text());
  }
}

TEST_CASE("a wrong [sweep] is refused with its line and the remedy") {
  const auto [lines, expected] = GENERATE(table<std::string, std::string>({
      {"", "no key is swept"},
      {"a = [1]", "as in \"parameters.a\""},
      {"time.ned = [1]", "did you mean time.end?"},
      {"grid.x = [1]", "this is a table"},
      {"time.end = 1", "expected a list, or a range"},
      {"time.end = []", "expected a list, or a range"},
      {"time.end = {}", "expected a list, or a range"},
      {"time.end = [1, 2, 1.0]", "the value 1.0 comes twice"},
      {"hamiltonian.mass = [[1, 2], [2, 1]]", "sweep a parameter that it uses"},
      {"output.snapshots = [true, false]", "one number or string"},
      {"output.directory = ['a', 'b']", "cannot be swept"},
      {"time.end = [1]\n'time.end' = [2]", "given twice"},
      {"time.end = { start = 1, stop = 2 }", "has no count"},
      {"time.end = { start = 1, stop = 2, num = 3 }", "start, stop, count and scale, not num"},
      {"time.end = { start = 1, stop = 2, count = 2.5 }", "count must be an integer"},
      {"time.end = { start = 1, stop = 2, count = 1 }", "both start and stop"},
      {"time.end = { start = 1, stop = 'b', count = 2 }", "'b' is not defined"},
      {"time.end = { start = 1, stop = inf, count = 2 }", "stop must be a finite number"},
      {"time.end = { start = 1, stop = 2, count = 2, scale = 'lin' }", "scale must be"},
      {"time.end = { start = 0, stop = 2, count = 2, scale = 'log' }", "cannot reach or cross 0"},
      {"grid.x.points = { start = 8, stop = 9, count = 3 }",
       "takes integers, but the range has 8.5"},
      {"time.end = { start = 1, stop = 2, count = 100001 }", "limit of 100000"},
      {"time.end = { start = 1, stop = 2, count = 50001 }\ntime.step = [1, 2]", "limit of 100000"},
      {"time.end = [1, 2]\ntime.step = [1]\n[sweep]\nmode = 'zip'", "a zip needs as many"},
      {"time.end = [1]\n[sweep]\nmode = 'grid'", R"("product" or "zip")"},
      {"time.end = [1]\n[sweep]\nmdoe = 'zip'", "did you mean sweep.mode?"},
  }));
  const std::string message = message_of<InputError>([given = lines] { sweep_of(given); });
  check_contains(message, "run.toml:");
  check_contains(message, expected);
}

}  // namespace
}  // namespace wigner::testing
