// The GPU propagators, with their kernels run on the host.

#include "tests/emulator/host_device.hpp"
#include "tests/propagators/harness.hpp"
#include "tests/support/cards.hpp"
#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

TEST_CASE("emulated cufft agrees with cpu on white noise", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(cufft_backend(*device), on_points({{8, 10, 12, 8}}, general_averages()));
  check_against_cpu(cufft_backend(*device), on_points({{9, 11, 15, 13}}, driven_physics()));
}

TEST_CASE("emulated cufft agrees with cpu on every term", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(cufft_backend(*device), on_points({{8, 9, 12, 17}}, open_physics()));
  check_against_cpu(cufft_backend(*device), on_points({{8, 8, 9, 10}}, field_with_bath()));
  check_against_cpu(cufft_backend(*device), on_a_line(70, 150));
}

TEST_CASE("emulated kernels build the initial states of cpu", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_initial_state_against_cpu(cufft_backend(*device),
                                  on_points({{8, 9, 11, 10}}, mixed_state()));
}

TEST_CASE("emulated kernels evaluate expressions and parameters exactly", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_expressions(cufft_backend(*device), 8);
  check_parameter_bits(cufft_backend(*device), 8);
}

// Between them, these have each prime, and each way of joining two, in a drift, in the columns and
// in the rows.
TEST_CASE("emulated fused agrees with cpu on white noise", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(fused_backend(*device), on_points({{16, 18, 64, 50}}, static_physics()));
  check_against_cpu(fused_backend(*device), on_points({{16, 16, 18, 128}}, driven_physics()));
  check_against_cpu(fused_backend(*device), on_points({{250, 18, 18, 18}}, general_averages()));
}

TEST_CASE("emulated fused agrees with cpu on a field, a bath and absorption", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(fused_backend(*device), on_points({{16, 18, 24, 30}}, open_fourth_order()));
}

TEST_CASE("emulated fused merges friction or a field into the kick", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(fused_backend(*device), on_points({{16, 16, 36, 50}}, merged_friction()));
  check_against_cpu(fused_backend(*device), on_points({{18, 16, 20, 18}}, merged_field()));
}

TEST_CASE("emulated fused takes jumps, tables and a mean field", "[.emulated]") {
  const auto device = emulator::make_host_device();
  const ScratchDirectory scratch;
  check_against_cpu(fused_backend(*device), on_points({{16, 18, 20, 24}}, lossy_modes()));
  check_against_cpu(fused_backend(*device),
                    on_points({{16, 16, 18, 16}}, with_tables(scratch.path())));
  check_against_cpu(fused_backend(*device), on_a_line(20, 36, in_a_mean_field()));
  check_against_cpu(fused_backend(*device), on_points({{16, 18, 16, 20}}, in_a_mean_field()));
  check_against_cpu(cufft_backend(*device), on_points({{9, 11, 8, 10}}, in_a_plasma()));
  check_against_cpu(fused_backend(*device), on_points({{18, 72, 16, 16}}, with_a_short_reach()));
  // This one is padded to too many points for the kernels of a small field.
  check_against_cpu(cufft_backend(*device), on_points({{128, 8, 8, 8}}, in_a_mean_field()));
  // With this K both drifts are one pass, which then sums the density.
  check_against_cpu(
      fused_backend(*device),
      on_points({{16, 18, 16, 18}},
                {"mean_field.contact=1", "hamiltonian.kinetic=p_x^2/2 + p_x*p_y/3 + p_y^2/2"}));
}

TEST_CASE("emulated fused takes one degree of freedom", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(fused_backend(*device), on_a_line(50, 36));
  check_against_cpu(fused_backend(*device), on_a_line(18, 162, in_single(forward_line())));
  check_against_cpu(fused_backend(*device), on_a_line(30, 4000, static_line()));
}

TEST_CASE("emulated fused takes a kinetic energy that does not separate", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(fused_backend(*device), on_points({{20, 30, 18, 18}}, relativistic_physics()));
  check_cooling_against_cpu(fused_backend(*device), {{18, 16, 16, 20}});
}

TEST_CASE("emulated fused takes planes that shared memory cannot hold", "[.emulated]") {
  const auto host = emulator::make_host_device();
  const auto device = with_shared_memory(*host, 8, GENERATE(Clusters::none, Clusters::as_it_has));
  check_against_cpu(fused_backend(*device), on_points({{16, 16, 36, 40}}, relativistic_physics()));
  check_against_cpu(fused_backend(*device), on_points({{16, 16, 40, 30}}, open_physics()));
  check_against_cpu(fused_backend(*device), on_points({{16, 16, 40, 30}}, classical_physics()));
}

TEST_CASE("emulated kernels in single precision agree with cpu in double", "[.emulated]") {
  const auto device = emulator::make_host_device();
  check_against_cpu(fused_backend(*device),
                    on_points({{18, 16, 24, 20}}, in_single(steep_physics())));
  check_against_cpu(fused_backend(*device),
                    on_points({{18, 16, 24, 20}}, in_single(open_physics())));
  check_against_cpu(fused_backend(*device),
                    on_points({{18, 16, 24, 20}}, in_single(classical_physics())));
  check_against_cpu(cufft_backend(*device), on_points({{8, 9, 12, 11}}, in_single(open_physics())));
  check_initial_state_against_cpu(cufft_backend(*device),
                                  on_points({{8, 9, 11, 10}}, in_single(mixed_state())));
}

}  // namespace
}  // namespace wigner::testing
