#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "input/config.hpp"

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

AxisGrid read_axis(Axis axis, Document& document, Scope& scope) {
  const std::string key = fmt::format("grid.{}", name_of(axis));
  if (!document.has(key)) {
    throw KeyError(key, fmt::format("this axis is missing; under [grid], write for example {} "
                                    "= {{ min = -8, max = 8, points = 64 }}",
                                    name_of(axis)));
  }
  AxisGrid read{scope.real(key + ".min"), scope.real(key + ".max"), scope.integer(key + ".points")};
  if (read.min >= read.max) {
    throw KeyError(key + ".max",
                   fmt::format("expected more than min = {}, not {}", read.min, read.max));
  }
  if (!std::isnormal(read.spacing()) || read.min + read.spacing() == read.min) {
    throw KeyError(key, "double precision cannot hold these points; use other units");
  }
  if (document.has(key + ".conjugate_max")) {
    read.conjugate_max = read_window(key + ".conjugate_max", scope, read);
  }
  return read;
}

}  // namespace

Grid read_grid(Document& document, Scope& scope) {
  const bool has_y = document.has("grid.y") || document.has("grid.p_y");
  Grid grid;
  for (const Axis axis : all_axes) {
    if (has_y || axis == Axis::x || axis == Axis::p_x)
      grid[axis] = read_axis(axis, document, scope);
  }
  if (!std::isnormal(grid.cell_volume() * grid.cell_volume())) {
    throw KeyError("grid", "double precision cannot hold W^2 on these cells; use other units");
  }
  return grid;
}

}  // namespace wigner::config
