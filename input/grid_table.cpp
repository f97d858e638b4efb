#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "input/config.hpp"
#include "physics/preparation.hpp"

namespace wigner::config {
namespace {

double read_window(const std::string& key, Scope& scope, const AxisGrid& axis) {
  const double window = scope.real(key);
  const double natural = axis.highest_wave();
  const double lowest = 2 * std::numbers::pi / (axis.max - axis.min);
  if (window > natural * (1 + 1e-9)) {
    throw KeyError(key, fmt::format("expected at most pi/spacing = {:.10g}, not {}; this key only "
                                    "narrows the Fourier window. To widen it, add points",
                                    natural, window));
  }
  if (window < lowest) {
    throw KeyError(key, fmt::format("this would remove every mode but the constant one; expected "
                                    "from {:.6g} to {:.6g}, not {}",
                                    lowest, natural, window));
  }
  return std::min(window, natural);
}

/// What is left out gets a placeholder.
AxisGrid read_axis(Axis axis, Document& document, Scope& scope, LeftOut::OfAxis& left_out) {
  const std::string key = fmt::format("grid.{}", name_of(axis));
  left_out = {!document.has(key + ".min"), !document.has(key + ".max"),
              !document.has(key + ".points")};
  if (left_out.any() && is_tolerance_off(document)) {
    const char* const end = left_out.min ? ".min" : ".max";
    const char* const part = left_out.min || left_out.max ? end : ".points";
    throw KeyError(
        document.has(key) ? key + part : key,
        fmt::format("this is missing, and with accuracy.tolerance = \"off\" nothing chooses it; "
                    "under [grid], write for example {} = {{ min = -8, max = 8, points = 64 }}",
                    name_of(axis)));
  }
  AxisGrid read{-1, 1, left_out.points ? 16 : scope.integer(key + ".points")};
  if (!left_out.min) read.min = scope.real(key + ".min");
  if (!left_out.max) read.max = scope.real(key + ".max");
  if (left_out.min) read.min = read.max - 1 - std::abs(read.max);
  if (left_out.max) read.max = read.min + 1 + std::abs(read.min);
  if (read.min >= read.max) {
    throw KeyError(key + ".max",
                   fmt::format("expected more than min = {}, not {}", read.min, read.max));
  }
  if (!std::isnormal(read.spacing()) || read.min + read.spacing() == read.min) {
    throw KeyError(key, "double precision cannot hold these points; use other units");
  }
  if (document.has(key + ".conjugate_max")) {
    if (left_out.any())
      throw KeyError(key + ".conjugate_max",
                     "this needs the min, the max and the points of its axis");
    read.conjugate_max = read_window(key + ".conjugate_max", scope, read);
  }
  if (position_axes.contains(axis) && document.take_one<bool>(key + ".periodic")) {
    if (left_out.min || left_out.max)
      throw KeyError(key + ".periodic",
                     "this needs the min and the max of its axis, which give the period");
    read.topology = Topology::periodic;
  }
  return read;
}

}  // namespace

Grid read_grid(Document& document, Scope& scope, LeftOut& left_out) {
  Grid grid;
  for (const Axis axis : all_axes) {
    if (scope.has_y() || axis == Axis::x || axis == Axis::p_x)
      grid[axis] = read_axis(axis, document, scope, left_out.axes[axis]);
  }
  if (!std::isnormal(grid.cell_volume() * grid.cell_volume())) {
    throw KeyError("grid", "double precision cannot hold W^2 on these cells; use other units");
  }
  return grid;
}

void find_rings(Config& config) {
  Description& d = config.description;
  for (const DegreeOfFreedom& freedom : d.grid.freedoms()) {
    const AxisGrid& ring = d.grid[freedom.position];
    if (!ring.is_periodic() || d.hamiltonian.dynamics == Dynamics::classical) continue;
    AxisGrid& momenta = d.grid[freedom.momentum];
    const AxisGrid discrete = momenta_of_ring(momenta.min, momenta.max - momenta.spacing(),
                                              ring.length(), d.hamiltonian.hbar);
    const bool is_discrete =
        std::abs(discrete.min - momenta.min) + std::abs(discrete.max - momenta.max) <
            1e-6 * discrete.spacing() &&
        discrete.points == momenta.points;
    const auto is_on_a_ring = [&](const Component& component) {
      if (const auto* const state = std::get_if<Wavefunction>(&component.state)) {
        const Expression both = state->psi.re + std::numbers::sqrt2 * state->psi.im;
        return has_period_of(freedom.position, both, d);
      }
      return std::holds_alternative<Equilibrium>(component.state) ||
             (is_discrete && std::holds_alternative<StoredState>(component.state));
    };
    if (std::ranges::none_of(d.initial, is_on_a_ring)) continue;
    if (!std::ranges::all_of(d.initial, is_on_a_ring)) {
      throw KeyError("initial",
                     "a state on a ring has discrete momenta and a packet in a lattice has not, so "
                     "they cannot be mixed; make a run of each");
    }
    momenta.topology = Topology::discrete;
    if (is_discrete || d.accuracy.left_out.axes[freedom.momentum].any()) continue;
    momenta = discrete;
    config.notes.push_back(fmt::format(
        "on this ring W lives on multiples of {:.6g}, so {} takes {} of those, from {:.6g}",
        discrete.spacing(), name_of(freedom.momentum), discrete.points, discrete.min));
    write_out_choices(config, d);
  }
}

}  // namespace wigner::config
