#include "app/sweep/pool.hpp"

#include <map>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace wigner::testing {
namespace {

/// Whether each of five runs has failed, with a worker on each of these GPUs.
std::map<Index, bool> failures_on(const std::vector<int>& devices, Console& console) {
  const ScratchDirectory scratch;
  const config::Sweep runs({"run.toml", base_config, {"sweep.values.time.end=[1, 2, 3, 4, 5]"}});
  const sweep::Plan plan = sweep::validate_for_a_cluster(runs);
  const SweepDirectory directory(scratch.path());
  const sweep::Work work{runs, plan, directory, OldResults::refuse, ""};
  std::vector<sweep::Slot> slots(devices.size());
  for (std::size_t slot = 0; slot < slots.size(); ++slot) slots[slot].device = devices[slot];

  std::map<Index, bool> has_failed;
  sweep::run_all(work, slots, StopRequest(), console,
                 [&](Index run, const std::optional<Failure>& failure) {
                   CHECK(has_failed.emplace(run, failure.has_value()).second);
                 });
  return has_failed;
}

TEST_CASE("a busy GPU is dropped, and its run goes to another") {
  const auto devices =
      GENERATE(std::vector{0, 1}, std::vector{1, 2, 0}, std::vector{0, 0, 0, 0, 1});
  std::string said;
  Console console(Verbosity::warnings_only, nullptr,
                  [&](std::string_view, const std::string& text, double) { said += text; });
  CHECK(failures_on(devices, console) ==
        std::map<Index, bool>{{0, false}, {1, false}, {2, false}, {3, false}, {4, false}});
  check_contains(said, "is taken");
}

TEST_CASE("if all GPUs are busy, the runs fail") {
  Console console(Verbosity::progress_only);
  CHECK(failures_on({1, 2}, console) ==
        std::map<Index, bool>{{0, true}, {1, true}, {2, true}, {3, true}, {4, true}});
}

}  // namespace
}  // namespace wigner::testing
