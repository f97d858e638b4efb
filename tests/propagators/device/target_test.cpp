#include "propagators/device/target.hpp"

#include <array>

#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

auto target_for(int architecture, int driver) {
  return gpu::choose_target(architecture, std::array{75, 80, 90},
                            {.nvrtc = 12080, .driver = driver});
}

TEST_CASE("a known GPU gets machine code, even from a driver older than NVRTC") {
  CHECK(std::get<gpu::Target>(target_for(80, 13000)) == gpu::Target{80, false});
  CHECK(std::get<gpu::Target>(target_for(90, 12020)) == gpu::Target{90, false});
}

TEST_CASE("a GPU newer than NVRTC gets PTX") {
  CHECK(std::get<gpu::Target>(target_for(120, 13000)) == gpu::Target{90, true});
}

TEST_CASE("a driver that can load neither is refused with both versions") {
  for (const auto& [architecture, driver] : {std::pair{120, 12020}, {90, 11080}}) {
    const std::string reason = std::get<Refusal>(target_for(architecture, driver)).reason;
    check_contains(reason, "CUDA " + gpu::format_version(driver));
    check_contains(reason, "NVRTC 12.8");
  }
}

TEST_CASE("a GPU too old for NVRTC is refused") {
  check_contains(std::get<Refusal>(target_for(61, 13000)).reason, "compute capability 6.1");
}

}  // namespace
}  // namespace wigner::testing
