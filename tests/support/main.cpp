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
  return Catch::Session().run(argc, argv);
}
