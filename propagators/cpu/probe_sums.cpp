#include "propagators/cpu/probe_sums.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace wigner::cpu {
namespace {

/// In eight strands, which vectorise without leaving the order of the sum to the compiler.
template <class A, class B>
double dot(const A* a, const B* b, Index count) {
  constexpr Index strands = 8;
  std::array<double, strands> sums{};
  Index i = 0;
  for (; i + strands <= count; i += strands) {
    for (Index strand = 0; strand < strands; ++strand) {
      sums[strand] += static_cast<double>(a[i + strand]) * b[i + strand];
    }
  }
  double sum = 0;
  for (; i < count; ++i) sum += static_cast<double>(a[i]) * b[i];
  for (const double strand : sums) sum += strand;
  return sum;
}

std::vector<std::size_t> columns_where(const FactoredProbes& probes, bool depends_on_position) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < probes.integrands.size(); ++column) {
    const VariableSet variables = probes.integrands[column].variables();
    if (variables.meets(variables_of(position_axes)) == depends_on_position) {
      columns.push_back(column);
    }
  }
  return columns;
}

LineEvaluator evaluator_of(const std::vector<std::size_t>& columns, const FactoredProbes& probes,
                           const Grid& grid) {
  std::vector<Expression> integrands;
  integrands.reserve(columns.size());
  for (const std::size_t column : columns) integrands.push_back(probes.integrands[column]);
  return {integrands, grid, grid.last_axis(), grid[grid.last_axis()].points};
}

}  // namespace

ProbeSums::ProbeSums(const FactoredProbes& probes, const Grid& grid)
    : probes_(probes),
      grid_(grid),
      tabulated_columns_(columns_where(probes, false)),
      evaluated_columns_(columns_where(probes, true)),
      tabulator_(evaluator_of(tabulated_columns_, probes, grid)),
      tables_(tabulated_columns_.size() * grid.cells(momentum_axes)),
      evaluators_(for_each_thread([&] { return evaluator_of(evaluated_columns_, probes, grid); })),
      weights_(probes.weights(), grid, grid.positions().last, grid[grid.positions().last].points),
      plane_sums_(probes.columns() * grid.cells(position_axes)) {}

void ProbeSums::begin(double time) {
  time_ = time;
  const Index size = grid_.cells(momentum_axes);
  const Index length = grid_[grid_.last_axis()].points;
  for (GridIndex index; index[Axis::p_x] < size / length; ++index[Axis::p_x]) {
    tabulator_.evaluate(index, time);
    const Index row = index[Axis::p_x] * length;
    for (std::size_t table = 0; table < tabulated_columns_.size(); ++table) {
      std::ranges::copy(tabulator_[table], &tables_[table * size + row]);
    }
  }
}

void ProbeSums::add_plane(Index plane, const Real* values) {
  const Index size = grid_.cells(momentum_axes);
  const auto sum_of = [&](std::size_t column) -> double& {
    return plane_sums_[column * grid_.cells(position_axes) + plane];
  };
  sum_of(probes_.integrands.size()) = dot(values, values, size);
  for (std::size_t table = 0; table < tabulated_columns_.size(); ++table) {
    sum_of(tabulated_columns_[table]) = dot(&tables_[table * size], values, size);
  }
  if (evaluated_columns_.empty()) return;

  for (const std::size_t column : evaluated_columns_) sum_of(column) = 0;
  LineEvaluator& evaluator = evaluators_[omp_get_thread_num()];
  const Index length = grid_[grid_.last_axis()].points;
  GridIndex index{{plane / grid_[Axis::y].points, plane % grid_[Axis::y].points, 0, 0}};
  for (; index[Axis::p_x] < size / length; ++index[Axis::p_x], values += length) {
    evaluator.evaluate(index, time_);
    for (std::size_t i = 0; i < evaluated_columns_.size(); ++i) {
      sum_of(evaluated_columns_[i]) += dot(evaluator[i].data(), values, length);
    }
  }
}

void ProbeSums::finish(std::vector<double>& records) {
  std::vector<double> sums(probes_.terms.size());
  const Index planes = grid_.cells(position_axes);
  const Index length = grid_[grid_.positions().last].points;
  for (GridIndex index; index[Axis::x] < planes / length; ++index[Axis::x]) {
    weights_.evaluate(index, time_);
    for (std::size_t term = 0; term < sums.size(); ++term) {
      const double* const column = &plane_sums_[probes_.terms[term].column * planes];
      sums[term] += dot(weights_[term].data(), column + index[Axis::x] * length, length);
    }
  }
  records.insert(records.end(), sums.begin(), sums.end());
}

}  // namespace wigner::cpu
