#include "app/sweep/pool.hpp"

#include <map>

#include "hdf5/reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/scripted_worker.hpp"

namespace wigner::testing {
namespace {

/// Whether each of five runs has failed, with a worker on each of these GPUs.
std::map<Index, bool> failures_on(const std::vector<int>& devices, Console& console) {
  const ScratchDirectory scratch;
  const config::Sweep runs({"run.toml", base_config, {"sweep.values.time.end=[1, 2, 3, 4, 5]"}});
  sweep::Plan plan = sweep::validate_for_a_cluster(runs);
  for (sweep::Demand& demand : plan.demands) demand.suits_a_batch = true;
  const SweepDirectory directory(scratch.path());
  const sweep::Work work{runs, plan, directory, OldResults::refuse, ""};
  std::vector<sweep::Slot> slots(devices.size());
  const int batch = GENERATE(1, 3);
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    slots[slot].device = devices[slot];
    slots[slot].batch = batch;
  }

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

TEST_CASE("a run that crashes its worker fails alone") {
  Console console(Verbosity::progress_only);
  CHECK(failures_on({crashing_gpu}, console) ==
        std::map<Index, bool>{{0, false}, {1, false}, {2, true}, {3, false}, {4, false}});
}

TEST_CASE("the runs of a batch are those that are made alone, and one fails by itself") {
  const Overrides overrides{"grid={}",
                            "initial.sigma={ x = 1 }",
                            "compute.propagator=cpu",
                            "parameters.a=1",
                            "time={ end = 0.2, step = 0.01 }",
                            "hamiltonian.potential=x^2*sqrt(a - t)",
                            "sweep.values.parameters.a=[1, 2, 0.1, 4, 5, 6, 7]"};
  const config::Sweep runs({"run.toml", base_config, overrides});
  sweep::Plan plan = sweep::validate_for_a_cluster(runs);
  for (sweep::Demand& demand : plan.demands) demand.suits_a_batch = true;
  const auto energies_with = [&](int batch, double bytes_for_each) {
    const ScratchDirectory scratch;
    const SweepDirectory directory(scratch.path());
    std::vector<sweep::Slot> slots(1);
    slots.front().batch = batch;
    slots.front().bytes_in_a_batch = bytes_for_each;
    Console console(Verbosity::progress_only);
    std::map<Index, std::vector<double>> energies;
    sweep::run_all({runs, plan, directory, OldResults::refuse, ""}, slots, StopRequest(), console,
                   [&](Index run, const std::optional<Failure>& failure) {
                     CHECK(failure.has_value() == (run == 2));
                     if (failure) return;
                     energies[run] =
                         Hdf5Reader(directory.run(run) / "observables.h5").read_all("energy");
                   });
    CHECK(energies.size() == 6);
    return energies;
  };
  const auto alone = energies_with(1, 0);
  CHECK(energies_with(4, 1e9) == alone);
  CHECK(energies_with(4, 1e3) == alone);  // Each leaves the batch.
}

}  // namespace
}  // namespace wigner::testing
