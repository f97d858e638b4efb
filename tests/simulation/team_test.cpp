// States that several processes share, against one on `cpu`. tests/processes/ starts these.

#include "simulation/team/team.hpp"

#include "tests/propagators/harness.hpp"
#include "tests/support/catch.hpp"

namespace wigner::testing {
namespace {

Backend shared(PropagatorKind kind) {
  REQUIRE(Team::joined() != nullptr);
  const Hardware hardware({.propagator = kind, .threads = 1});
  REQUIRE(hardware.resources().processes == Team::joined()->processes().count);
  return hardware.backend(kind);
}

void check_every_term(const Backend& backend, const GridIndex& points) {
  const ScratchDirectory scratch;
  for (const Overrides& physics :
       {static_physics(), driven_physics(), general_averages(), open_physics(), field_with_bath(),
        classical_physics(), fourth_order(), open_fourth_order(), merged_friction(), merged_field(),
        lossy_modes(), turning_modes(), in_a_mean_field(), in_a_plasma(),
        with_tables(scratch.path()), relativistic_physics(), in_single(open_physics()),
        in_single(in_a_mean_field())}) {
    check_against_cpu(backend, on_points(points, physics));
  }
  Overrides with_many_kicks = in_a_plasma();
  with_many_kicks.emplace_back("time.order=4");
  check_against_cpu(backend, on_points(points, with_many_kicks));
  check_cooling_against_cpu(backend, points);
  check_initial_state_against_cpu(backend, on_points(points, mixed_state()));
  check_initial_state_against_cpu(backend, on_points(points, in_single(mixed_state())));
}

TEST_CASE("cpu on slabs takes every term", "[.slabs on cpu]") {
  const Backend backend = shared(PropagatorKind::cpu);
  check_every_term(backend, GENERATE(GridIndex{{16, 12, 10, 8}}, GridIndex{{9, 17, 11, 13}}));
}

TEST_CASE("cpu on slabs takes one degree of freedom", "[.slabs on cpu]") {
  const Backend backend = shared(PropagatorKind::cpu);
  for (const Overrides& physics : {static_line(), forward_line(), in_a_mean_field()})
    check_against_cpu(backend, on_a_line(25, 38, physics));
}

TEST_CASE("emulated fused on slabs takes one exchange or two", "[.slabs emulated]") {
  const Backend backend = shared(PropagatorKind::fused);
  check_against_cpu(backend, on_points({{16, 18, 16, 16}}, in_a_mean_field()));
  check_against_cpu(backend, on_points({{18, 18, 16, 16}}, relativistic_physics()));
}

TEST_CASE("fused on slabs takes every term", "[.slabs on fused]") {
  check_every_term(shared(PropagatorKind::fused), {{20, 18, 30, 24}});
}

TEST_CASE("cufft on slabs takes every term", "[.slabs on cufft]") {
  check_every_term(shared(PropagatorKind::cufft), {{9, 17, 11, 13}});
}

}  // namespace
}  // namespace wigner::testing
