#include "core/expression/table.hpp"

#include <algorithm>
#include <map>

#include "core/expression/splines.hpp"
#include "core/expression/tape.hpp"

namespace wigner {
namespace {

using namespace functions;

constexpr std::size_t block = 128;

/// The slopes of the spline, from the tridiagonal system that makes its curvature continuous. Both
/// the values and the slopes lie `stride` apart.
void find_slopes(const std::vector<double>& x, const double* values, double* slopes,
                 std::size_t stride) {
  const std::size_t last = x.size() - 1;
  const auto h = [&](std::size_t i) { return x[i + 1] - x[i]; };
  const auto rise = [&](std::size_t i) {
    return (values[(i + 1) * stride] - values[i * stride]) / h(i);
  };
  const auto at_an_end = [&](std::size_t outer, std::size_t inner) {
    const double both = h(outer) + h(inner);
    return (h(outer) + 2 * both) / both * h(inner) * rise(outer) +
           h(outer) / both * h(outer) * rise(inner);
  };

  std::vector<double> upper(last + 1);
  upper[0] = (h(0) + h(1)) / h(1);
  slopes[0] = at_an_end(0, 1) / h(1);
  for (std::size_t i = 1; i <= last; ++i) {
    const bool is_last = i == last;
    const double lower = is_last ? h(i - 1) + h(i - 2) : h(i);
    const double pivot = (is_last ? h(i - 2) : 2 * (h(i - 1) + h(i))) - lower * upper[i - 1];
    const double right =
        is_last ? at_an_end(i - 1, i - 2) : 3 * (h(i) * rise(i - 1) + h(i - 1) * rise(i));
    upper[i] = h(i - 1) / pivot;
    slopes[i * stride] = (right - lower * slopes[(i - 1) * stride]) / pivot;
  }
  for (std::size_t i = last; i-- > 0;) slopes[i * stride] -= upper[i] * slopes[(i + 1) * stride];
}

using Conditions = std::map<std::string, Expression>;

void add(Conditions& conditions, const std::string& name, const Expression& condition) {
  const auto [entry, is_new] = conditions.emplace(name, condition);
  if (!is_new) entry->second = compose(Operation::logical_or, {entry->second, condition});
}

void add_range_of(const Expression& node, Conditions& conditions) {
  const Table& table = *node.operands()[0].table();
  for (std::size_t axis = 0; axis < table.points().size(); ++axis) {
    const std::vector<double>& points = table.points()[axis];
    const Expression& argument = node.operands()[2 + axis];
    const double rounding = 1e-9 * (points.back() - points.front());
    const Expression least = Expression::parameter("first point", points.front() - rounding);
    const Expression most = Expression::parameter("last point", points.back() + rounding);
    add(conditions, table.name(), compose(Operation::less, {argument, least}));
    add(conditions, table.name(), compose(Operation::less, {most, argument}));
  }
}

/// Where this operand of the node counts. A branch does not unless it is taken, nor does a factor
/// beside a switch that is off.
Expression where_it_counts(const Expression& node, std::size_t operand, VariableSet of_condition) {
  const std::span<const Expression> operands = node.operands();
  if (node.operation() == Operation::choose && operand > 0)
    return compose(operand == 1 ? Operation::not_equal : Operation::equal, {operands[0], 0});
  if (node.operation() == Operation::multiply &&
      operands[1 - operand].variables().within(of_condition | VariableSet{Variable::time}))
    return compose(Operation::not_equal, {operands[1 - operand], 0});
  return 1;
}

}  // namespace

Table::Table(std::string name, std::vector<std::vector<double>> points,
             std::span<const double> values)
    : name_(std::move(name)), points_(std::move(points)), array_(std::size_t{2} * header_size) {
  for (std::size_t axis = 0; axis < points_.size(); ++axis) add_axis(axis);
  const bool is_a_surface = points_.size() == 2;
  form_ += is_a_surface ? has_two_arguments : 0;

  const std::size_t each = 2 * points_.size();
  start_of_values_ = (array_.size() + 3) / 4 * 4;
  array_[start_of_values] = static_cast<double>(start_of_values_);
  array_.resize(start_of_values_ + each * values.size());
  double* const first = &array_[start_of_values_];
  for (std::size_t i = 0; i < values.size(); ++i) {
    first[each * i] = values[i];
    if (i % block == 0) bounds_of_blocks_.push_back({values[i], values[i]});
    bounds_of_blocks_.back() = bounds_of_blocks_.back().hull({values[i], values[i]});
  }
  for (std::size_t column = 0; column < columns(); ++column)
    find_slopes(points_[0], first + each * column, first + each * column + 1, each * columns());
  for (std::size_t row = 0; is_a_surface && row < points_[0].size(); ++row) {
    double* const start = first + each * row * columns();
    find_slopes(points_[1], start, start + 2, each);
    find_slopes(points_[1], start + 1, start + 3, each);
  }
}

void Table::add_axis(std::size_t axis) {
  const std::vector<double>& x = points_[axis];
  const std::size_t intervals = x.size() - 1;
  const double spacing = (x.back() - x.front()) / static_cast<double>(intervals);
  const auto even_point = [&](std::size_t i) {
    return x.front() + static_cast<double>(i) * spacing;
  };
  const auto set = [&](SplineHeader name, auto value) {
    array_[axis * header_size + name] = static_cast<double>(value);
  };
  set(first_point, x.front());
  set(last_point, x.back());
  set(interval_count, intervals);
  set(buckets_per_unit, 1 / spacing);
  set(mean_spacing, spacing);

  bool is_even = true;
  for (std::size_t i = 0; i < intervals; ++i)
    is_even = is_even && std::abs(x[i] - even_point(i)) <= 1e-13 * (x.back() - x.front());
  if (is_even) {
    form_ += axis == 0 ? is_even_along_a : is_even_along_b;
    return;
  }
  set(start_of_knots, array_.size());
  for (std::size_t i = 0; i <= intervals; ++i)
    array_.insert(array_.end(), {x[i], i < intervals ? 1 / (x[i + 1] - x[i]) : 0});
  set(start_of_buckets, array_.size());
  for (std::size_t bucket = 0, interval = 0; bucket <= intervals; ++bucket) {
    while (interval + 1 < intervals && x[interval + 1] <= even_point(bucket)) ++interval;
    array_.push_back(static_cast<double>(interval));
  }
}

double Table::value_at(std::size_t row, std::size_t column) const {
  return array_[start_of_values_ + 2 * points_.size() * (row * columns() + column)];
}

std::vector<double> Table::values() const {
  std::vector<double> all(points_[0].size() * columns());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = value_at(0, i);
  return all;
}

Interval Table::bounds_in_row(std::size_t row, std::size_t first, std::size_t end) const {
  Interval bounds{HUGE_VAL, -HUGE_VAL};
  const std::size_t start = row * columns();
  for (std::size_t i = start + first; i < start + end;) {
    const bool is_whole = i % block == 0 && i + block <= start + end;
    bounds = bounds.hull(is_whole ? bounds_of_blocks_[i / block]
                                  : Interval{value_at(0, i), value_at(0, i)});
    i += is_whole ? block : 1;
  }
  return bounds;
}

Interval Table::bounds_on(const Interval& a, const Interval& b) const {
  const auto address = static_cast<double>(reinterpret_cast<std::uintptr_t>(array_.data()));
  Interval bounds{HUGE_VAL, -HUGE_VAL};
  for (const double first : {a.least, a.most}) {
    for (const double second : {b.least, b.most}) {
      const double value = spline(address, form_, first, second);
      bounds = bounds.hull({value, value});
    }
  }
  const auto within = [&](std::size_t axis, const Interval& span) {
    const std::vector<double>& x = points_[axis];
    return std::pair<std::size_t, std::size_t>(std::ranges::lower_bound(x, span.least) - x.begin(),
                                               std::ranges::upper_bound(x, span.most) - x.begin());
  };
  auto rows = within(0, a);
  if (points_.size() == 1) return bounds.hull(bounds_in_row(0, rows.first, rows.second));

  // A region that lies between two lines of points takes the nearest of them.
  auto along_row = within(1, b);
  if (rows.first == rows.second && along_row.first == along_row.second) return bounds;
  for (auto* const range : {&rows, &along_row}) {
    if (range->first < range->second) continue;
    range->first = std::max<std::size_t>(range->first, 1) - 1;
    range->second = range->first + 1;
  }
  for (std::size_t row = rows.first; row < rows.second; ++row)
    bounds = bounds.hull(bounds_in_row(row, along_row.first, along_row.second));
  return bounds;
}

Expression look_up(const Expression& table, std::span<const Expression> arguments) {
  return compose(Operation::spline,
                 {table, static_cast<double>(table.table()->form()), arguments.front(),
                  arguments.size() == 2 ? arguments.back() : 0});
}

std::vector<std::pair<std::string, Expression>> beyond_tables(const Expression& expression) {
  const auto rule = [](const Expression& node, const std::vector<Conditions>& operands) {
    Conditions conditions;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      for (const auto& [name, condition] : operands[i])
        add(conditions, name, condition * where_it_counts(node, i, condition.variables()));
    }
    if (node.operation() == Operation::spline) add_range_of(node, conditions);
    return conditions;
  };
  const auto conditions = fold<Conditions>(expression, rule);
  return {conditions.begin(), conditions.end()};
}

}  // namespace wigner
