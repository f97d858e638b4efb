#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string_view>

#include "app/sweep/worker.hpp"
#include "propagators/device/device.hpp"
#include "simulation/team/team.hpp"
#include "tests/emulator/host_device.hpp"
#include "tests/support/scripted_worker.hpp"

/// Where there is no GPU, the [gpu] tests end with CTest's code for a skip; or with a failure, if
/// WIGNER_REQUIRE_GPU is 1.
int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == wigner::sweep::worker_argument)
    return wigner::testing::serve_as_scripted();
  constexpr int skipped = 77;
  if (std::ranges::count(std::span(argv, argc), std::string_view("[gpu]")) > 0) {
    const wigner::gpu::Survey survey = wigner::gpu::survey_devices();
    if (survey.devices.empty()) {
      std::cerr << "The GPU tests cannot run: " << survey.why_none << ".\n";
      const char* const required = std::getenv("WIGNER_REQUIRE_GPU");
      return required != nullptr && std::string_view(required) == "1" ? EXIT_FAILURE : skipped;
    }
  }
  std::unique_ptr<wigner::Processes> processes = wigner::join_processes(std::span(argv, argc));
  if (!processes) return Catch::Session().run(argc, argv);

  // Under a launcher the first process runs the tests, with a GPU or else with the emulator.
  wigner::Team team(std::move(processes));
  if (wigner::gpu::survey_devices().devices.empty())
    wigner::Hardware::provide_gpu(wigner::emulator::make_host_device());
  if (team.processes().rank > 0) return team.serve() ? EXIT_FAILURE : EXIT_SUCCESS;
  const bool has_passed = Catch::Session().run(argc, argv) == 0;
  team.end(has_passed ? wigner::ExitStatus::done : wigner::ExitStatus::failed);
  return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
