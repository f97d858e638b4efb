#include "propagators/field_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "core/expression/evaluator.hpp"
#include "core/expression/sampling.hpp"
#include "core/expression/separation.hpp"
#include "core/points.hpp"
#include "propagators/pair_integrals.hpp"
#include "support/errors.hpp"

namespace wigner {
namespace {

constexpr double turn = 2 * std::numbers::pi;
constexpr const char* pair_key = "mean_field.pair";

std::vector<Index> shape_of(const std::array<Index, 2>& lengths) {
  return {lengths.begin(), lengths.begin() + (lengths[1] == 1 ? 1 : 2)};
}

Index modes_of(const std::vector<Index>& shape) {
  return (shape.size() == 2 ? shape[0] : 1) * (shape.back() / 2 + 1);
}

double value_at(const Expression& function, double time) {
  return substitute(function, {{Variable::time, time}}).value();
}

/// How many images count on either side along an axis. One that has the period needs none.
Index images_along(Axis axis, const Expression& pair, const Grid& separations) {
  const double period = separations[axis].length();
  const Index most_images = separations.has(Axis::y) ? 8 : 2048;
  Region region{};
  for (const Axis q : {Axis::x, Axis::y}) region.axes[q] = {separations[q].min, separations[q].max};
  const Points points = points_within(region, 512);
  const auto moved = [&](Index periods) {
    const Expression distance = static_cast<double>(periods) * period;
    return substitute(pair, {{coordinate(axis), coordinate(axis) + distance}});
  };
  const double peak = std::max(largest_on(pair, points), largest_on(pair, {1, {}, {}}));
  if (largest_on(moved(1) - pair, points) < 1e-5 * peak) return 0;
  for (Index images = 1; images <= most_images; images *= 2) {
    if (static_cast<double>(images) * largest_on(moved(images + 1), points) <= 1e-9 * peak)
      return images;
  }
  throw KeyError(pair_key,
                 fmt::format("grid.{} is periodic, and this falls too slowly for a sum over its "
                             "images; write it with that period, or use mean_field.poisson",
                             name_of(axis)));
}

std::vector<double> samples_of(const Expression& pair, const Grid& separations,
                               const PerAxis<Index>& images) {
  const auto moved = [&](Axis q, Index periods) {
    return coordinate(q) + Expression(static_cast<double>(periods) * separations[q].length());
  };
  std::vector<double> sums(separations.cells(position_axes));
  for (Index i = -images[Axis::x]; i <= images[Axis::x]; ++i) {
    for (Index j = -images[Axis::y]; j <= images[Axis::y]; ++j) {
      const std::vector<double> values = tabulate(
          substitute(pair, {{Variable::x, moved(Axis::x, i)}, {Variable::y, moved(Axis::y, j)}}),
          separations, position_axes);
      std::ranges::transform(values, sums, sums.begin(), std::plus{});
    }
  }
  return sums;
}

/// The transform of a cubic B-spline, at this mode of so many points.
double of_a_b_spline(Index number, Index points) {
  const double angle = std::numbers::pi * static_cast<double>(number) / static_cast<double>(points);
  return number == 0 ? 1 : std::pow(std::sin(angle) / angle, 4);
}

}  // namespace

FieldModes::FieldModes(const MeanField& field, const FieldGrid& points, double time)
    : layout(points),
      padded_shape(shape_of(points.padded)),
      fine_shape(shape_of(points.fine)),
      count(modes_of(padded_shape)),
      fine_count(modes_of(fine_shape)),
      field_(field),
      time_of_pair_(time) {
  const auto products = split_products(field.pair, {Variable::time}, variables_of(position_axes));
  if (products && products->size() == 1)
    std::tie(pair_strength_, field_.pair) =
        std::tie(products->front().left, products->front().right);

  table.resize(3 * count);
  for (Index mode = 0; mode < count; ++mode) {
    double square = 0;
    bool is_kept = true;
    for (const auto& [index, q, p] : layout.grid.freedoms()) {
      const Index number = signed_numbers(mode).at(index);
      const Index length = layout.padded.at(index);
      is_kept = is_kept && 2 * std::abs(number) != length;
      square += std::pow(turn * static_cast<double>(number) /
                             (static_cast<double>(length) * layout.grid[q].spacing()),
                         2);
    }
    const auto cells = static_cast<double>(layout.padded[0] * layout.padded[1]);
    table[mode] = is_kept ? 1 / (cells * of_the_spline(mode)) : 0;
    table[2 * count + mode] = square > 0 ? table[mode] / square : 0;
  }
  if (!field_.pair.vanishes()) tabulate_pair(time);
}

std::array<Index, 2> FieldModes::signed_numbers(Index mode) const {
  if (padded_shape.size() == 1) return {mode, 0};
  const Index row_modes = padded_shape[1] / 2 + 1;
  const Index row = mode / row_modes;
  return {2 * row > padded_shape[0] ? row - padded_shape[0] : row, mode % row_modes};
}

Index FieldModes::fine_mode(Index mode) const {
  if (fine_shape.size() == 1) return mode;
  const auto [row, column] = signed_numbers(mode);
  return (row + fine_shape[0]) % fine_shape[0] * (fine_shape[1] / 2 + 1) + column;
}

double FieldModes::of_the_spline(Index mode) const {
  const auto along = [&](std::size_t i) {
    const auto number = static_cast<double>(signed_numbers(mode).at(i));
    return (2 + std::cos(turn * number / static_cast<double>(layout.fine.at(i)))) / 3;
  };
  return along(0) * along(1);
}

double FieldModes::factor(Index mode) const {
  return strengths[0] * table[mode] + strengths[1] * table[count + mode] +
         strengths[2] * table[2 * count + mode];
}

/// From the fine points, which follow a narrow potential better than those of the grid.
void FieldModes::tabulate_pair(double time) {
  time_of_pair_ = time;
  const Expression pair = substitute(field_.pair, {{Variable::time, time}});
  Grid separations = layout.grid;
  double cell = 1;
  for (const auto& [index, q, p] : layout.grid.freedoms()) {
    const double half = layout.grid[q].spacing() * static_cast<double>(layout.padded.at(index)) / 2;
    separations[q] = {-half, half, layout.fine.at(index)};
    cell *= separations[q].spacing();
  }
  require_finite_on_grid(pair, pair_key, "this", separations);

  PerAxis<Index> images;
  for (const Axis q : {Axis::x, Axis::y})
    images[q] = layout.grid[q].is_periodic() ? images_along(q, pair, separations) : 0;
  const auto integrals = integrate_rough_pair(pair, separations, images);
  const cpu::SliceBuffers<double> work(separations.cells(position_axes), fine_count);
  std::ranges::copy(integrals ? *integrals : samples_of(pair, separations, images),
                    work.values.data());
  cpu::FftwTransform<double>(fine_shape, 1).forward(work.values.data(), work.spectrum.data());
  if (!std::isfinite(work.spectrum.data()[0].real()))
    throw KeyError(pair_key, "this is not finite between the points of the grid; soften it");
  for (Index mode = 0; mode < count; ++mode) {
    const auto [row, column] = signed_numbers(mode);
    // The separation 0 lies half way along each axis.
    double factor = (row + column) % 2 == 0 ? cell : -cell;
    if (integrals)
      factor /= of_a_b_spline(row, layout.fine[0]) * of_a_b_spline(column, layout.fine[1]);
    table[count + mode] = factor * work.spectrum.data()[fine_mode(mode)].real() * table[mode];
  }
}

bool FieldModes::set_time(double time, double density_unit) {
  strengths = {density_unit * value_at(field_.contact, time),
               density_unit * value_at(pair_strength_, time),
               density_unit * value_at(field_.poisson, time)};
  if (time == time_of_pair_ || !field_.pair.variables().contains(Variable::time)) return false;
  tabulate_pair(time);
  return true;
}

HostField::HostField(const MeanField& field, const FieldGrid& points, double time)
    : modes_(field, points, time),
      padded_transform_(modes_.padded_shape, 1),
      fine_transform_(modes_.fine_shape, 1),
      padded_(points.padded[0] * points.padded[1], modes_.count),
      fine_(points.fine[0] * points.fine[1], modes_.fine_count) {}

void HostField::transform(std::span<const double> density, double time, double density_unit) {
  modes_.set_time(time, density_unit);
  const auto [rows, columns] = modes_.layout.padded;
  const Index width = modes_.layout.grid[Axis::y].points;
  std::fill_n(padded_.values.data(), rows * columns, 0);
  for (Index cell = 0; cell < std::ssize(density); ++cell)
    padded_.values.data()[cell / width * columns + cell % width] = density[cell];
  padded_transform_.forward(padded_.values.data(), padded_.spectrum.data());
  for (Index mode = 0; mode < modes_.count; ++mode)
    padded_.spectrum.data()[mode] *= modes_.factor(mode);
}

std::vector<double> HostField::at_the_points(std::span<const double> density, double time) {
  transform(density, time, 1);
  for (Index mode = 0; mode < modes_.count; ++mode)
    padded_.spectrum.data()[mode] *= modes_.of_the_spline(mode);
  padded_transform_.backward(padded_.spectrum.data(), padded_.values.data());
  const Index width = modes_.layout.grid[Axis::y].points;
  std::vector<double> values(density.size());
  for (Index cell = 0; cell < std::ssize(values); ++cell)
    values[cell] = padded_.values.data()[cell / width * modes_.layout.padded[1] + cell % width];
  return values;
}

void HostField::solve(std::span<const double> density, double time, double density_unit) {
  transform(density, time, density_unit);
  std::fill_n(fine_.spectrum.data(), modes_.fine_count, 0);
  for (Index mode = 0; mode < modes_.count; ++mode)
    fine_.spectrum.data()[modes_.fine_mode(mode)] = padded_.spectrum.data()[mode];
  fine_transform_.backward(fine_.spectrum.data(), fine_.values.data());
}

}  // namespace wigner
