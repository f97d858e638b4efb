// The GPU propagators, with their kernels run on the host.

#include "tests/emulator/host_device.hpp"
#include "tests/propagators/harness.hpp"
#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

TEST_CASE("emulated cufft agrees with cpu on white noise", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(cufft_on(*device), on_points({{8, 10, 12, 8}}, general_averages()));
  check_against_cpu(cufft_on(*device), on_points({{9, 11, 15, 13}}, driven_physics()));
}

TEST_CASE("emulated kernels evaluate expressions and parameters exactly", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_expressions(cufft_on(*device), 8);
  check_parameter_bits(cufft_on(*device), 8);
}

// Between them, these have each length in a drift, in the columns and in the rows.
TEST_CASE("emulated fused agrees with cpu on white noise", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(fused_on(*device), on_points({{32, 32, 32, 128}}, static_physics()));
  check_against_cpu(fused_on(*device), on_points({{32, 64, 64, 32}}, driven_physics()));
  check_against_cpu(fused_on(*device), on_points({{32, 32, 128, 64}}, static_physics()));
  check_against_cpu(fused_on(*device), on_points({{128, 32, 32, 32}}, general_averages()));
}

}  // namespace
}  // namespace wigner::testing
