#include "physics/linear.hpp"

#include <cmath>

#include "core/expression/sampling.hpp"

namespace wigner {
namespace {

constexpr std::size_t constant_column = all_axes.size();

Matrix<5> sum_at(const LinearParts& parts, const Expression& delay, auto entry) {
  Matrix<5> sum;
  for (const LinearPart& part : parts) {
    const Coefficient factor = delayed(part.factor, delay);
    sum = sum + factor * Matrix<5>::of([&](std::size_t i, std::size_t j) {
                  return i == constant_column ? 0 : entry(part, all_axes.at(i), j);
                });
  }
  return sum;
}

Axis axis_in(AxisRange axes, const DegreeOfFreedom& freedom) {
  return axes.contains(freedom.position) ? freedom.position : freedom.momentum;
}

SlantedDiffusion slanted_along(const PerAxis<double>& direction, Axis pivot, const Grid& grid) {
  const bool is_of_momenta = momentum_axes.contains(pivot);
  const AxisRange kept = is_of_momenta ? momentum_axes : position_axes;
  const AxisRange moved = is_of_momenta ? position_axes : momentum_axes;
  const auto along = [&](AxisRange axes, std::size_t i) {
    return direction[axis_in(axes, all_freedoms.at(i))];
  };
  const auto slopes = Matrix<2>::of([&](std::size_t i, std::size_t j) {
    return axis_in(kept, all_freedoms.at(j)) == pivot ? -along(moved, i) / direction[pivot] : 0;
  });
  const auto rest =
      Matrix<2>::of([&](std::size_t i, std::size_t j) { return along(kept, i) * along(kept, j); });
  return {direction, Shear::about_center(moved, slopes, grid), damping_rate(rest, kept, grid)};
}

}  // namespace

LinearParts hamiltonian_flow(const Polynomials& energy) {
  LinearParts parts;
  for (const auto& [factor, terms] : energy) {
    LinearPart& part = parts.emplace_back(factor);
    for (const auto& [powers, coefficient] : terms) {
      for (const Axis axis : all_axes) {
        Powers rest = powers;
        const int power = rest[static_cast<std::size_t>(axis)]--;
        if (power == 0 || degree_of(powers) > 2) continue;
        const double slope = (momentum_axes.contains(axis) ? 1 : -1) * power * coefficient;
        const auto other = std::ranges::find(rest, 1) - rest.begin();
        const Axis moved = partner_of(axis);
        (degree_of(rest) == 0 ? part.push[moved] : part.rates[moved][all_axes.at(other)]) += slope;
      }
    }
  }
  return parts;
}

Matrix<5> rates_at(const LinearParts& parts, const Expression& delay) {
  return sum_at(parts, delay, [](const LinearPart& part, Axis row, std::size_t column) {
    return column == constant_column ? part.push[row] : part.rates[row].values.at(column);
  });
}

Matrix<5> diffusion_at(const LinearParts& parts, const Expression& delay) {
  return sum_at(parts, delay, [](const LinearPart& part, Axis row, std::size_t column) {
    return column == constant_column ? 0 : part.diffusion[row].values.at(column);
  });
}

Shear Shear::about_center(AxisRange moved, const Matrix<2>& slopes, const Grid& grid) {
  Shear made{moved, slopes, {}};
  for (const DegreeOfFreedom& own : grid.freedoms()) {
    for (const DegreeOfFreedom& other : grid.freedoms()) {
      const double center = grid[partner_of(axis_in(moved, other))].center();
      made.offsets[own.index] = made.offsets[own.index] - center * slopes[own.index][other.index];
    }
  }
  return made;
}

Multiply Shear::stage(const Grid& grid) const {
  Expression phase = 0;
  for (const DegreeOfFreedom& own : grid.freedoms()) {
    const Axis axis = axis_in(moved, own);
    const auto add = [&](const Coefficient& slope, const Expression& by, std::string_view name) {
      if (slope.is(0)) return;
      const std::string whole_name = std::string("shear ").append(name_of(axis)).append(name);
      phase = phase + (-slope).expression(whole_name) * by * wave_number(axis);
    };
    for (const DegreeOfFreedom& other : grid.freedoms()) {
      const Axis by = partner_of(axis_in(moved, other));
      add(slopes[own.index][other.index], coordinate(by), name_of(by));
    }
    add(offsets[own.index], 1, "");
  }
  return {moved.contains(Axis::x) ? grid.positions() : grid.momenta(), phase, 0};
}

Multiply shear(Axis moved, Axis by, const Coefficient& slope) {
  const Expression phase = (-slope).expression("shear") * coordinate(by) * wave_number(moved);
  return {.spectral = {moved, moved}, .phase = phase, .damping = 0};
}

/// A 0 on the diagonal stays in, as its value is not source text.
Expression damping_rate(const Matrix<2>& diffusion, AxisRange axes, const Grid& grid) {
  Expression rate = 0;
  for (const DegreeOfFreedom& freedom : grid.freedoms()) {
    const Axis axis = axis_in(axes, freedom);
    const Expression k = wave_number(axis) + Expression(nyquist_wave(axis));
    const std::string name = std::string("diffusion ").append(name_of(axis));
    rate = rate + diffusion[freedom.index][freedom.index].expression(name) * (k * k);
  }
  if (diffusion[0][1].is(0)) return rate;
  return rate + (2 * diffusion[0][1]).expression("diffusion across") *
                    wave_number(axis_in(axes, all_freedoms[0])) *
                    wave_number(axis_in(axes, all_freedoms[1]));
}

std::vector<SlantedDiffusion> take_slanted(AxisMatrix& diffusion, const Grid& grid) {
  const auto size = [&](Axis a, Axis b) {
    return std::abs(diffusion[a][b]) / grid[a].length() / grid[b].length();
  };
  // The momenta come first among equals. No shear may grow along a periodic axis.
  const auto merit = [&](Axis axis) {
    return grid[axis].is_periodic() ? 0
                                    : size(axis, axis) * (momentum_axes.contains(axis) ? 1.3 : 1);
  };
  const Axis largest = std::ranges::max(all_axes, {}, [&](Axis a) { return size(a, a); });
  const double rounding = 1e-12 * size(largest, largest);

  std::vector<SlantedDiffusion> parts;
  while (true) {
    for (const Axis a : all_axes) {
      for (const Axis b : all_axes) diffusion[a][b] *= size(a, b) > rounding ? 1 : 0;
    }
    const Axis pivot = std::ranges::max(all_axes, {}, merit);
    if (!is_slanted(diffusion) || !(diffusion[pivot][pivot] > 0)) return parts;
    PerAxis<double> direction = diffusion[pivot];
    for (double& entry : direction.values) entry /= std::sqrt(diffusion[pivot][pivot]);
    for (const Axis a : all_axes) {
      for (const Axis b : all_axes) diffusion[a][b] -= direction[a] * direction[b];
    }
    parts.push_back(slanted_along(direction, pivot, grid));
  }
}

double turning_rate(const LinearParts& parts, const Interval& times) {
  AxisMatrix sizes;
  for (const LinearPart& part : parts) {
    const double factor = largest_on(part.factor, telling_times(part.factor, times));
    for (const Axis a : all_axes) {
      for (const Axis b : all_axes) sizes[a][b] += factor * std::abs(part.rates[a][b]);
    }
  }
  using enum Axis;
  return std::max({sizes[x][x], sizes[y][y], std::sqrt(sizes[x][y]) * std::sqrt(sizes[y][x]),
                   std::sqrt(sizes[p_x][p_y]) * std::sqrt(sizes[p_y][p_x])});
}

}  // namespace wigner
