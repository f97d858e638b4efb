#include "propagators/cpu/probe_sums.hpp"

#include <algorithm>

#include "core/expression/separation.hpp"
#include "propagators/cpu/multiplier.hpp"

namespace wigner::cpu {
namespace {

/// In eight lanes, which vectorise without leaving the order of the sum to the compiler.
template <class A, class B>
double dot(const A* a, const B* b, Index count) {
  constexpr Index lanes = 8;
  std::array<double, lanes> sums{};
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
    for (Index lane = 0; lane < lanes; ++lane) {
      sums[lane] += static_cast<double>(a[i + lane]) * b[i + lane];
    }
  }
  double sum = 0;
  for (; i < count; ++i) sum += static_cast<double>(a[i]) * b[i];
  for (const double lane : sums) sum += lane;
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
      planes_(grid.cells(position_axes)),
      plane_size_(grid.cells(momentum_axes)),
      layout_(grid, grid.momenta()),
      tabulated_columns_(columns_where(probes, false)),
      evaluated_columns_(columns_where(probes, true)),
      tabulator_(evaluator_of(tabulated_columns_, probes, grid)),
      tables_(tabulated_columns_.size() * plane_size_),
      transform_(layout_.shape, 1),
      evaluators_(for_each_thread([&] { return evaluator_of(evaluated_columns_, probes, grid); },
                                  threads_for_a_pass(grid))),
      weights_(probes.weights(), grid, grid.positions().last, grid[grid.positions().last].points),
      plane_sums_(probes.columns() * planes_) {
  for (const std::size_t column : tabulated_columns_) {
    const Expression& g = probes.integrands[column];
    spectra_.push_back(
        {split_sum(g, variables_of(Axis::p_x), variables_of(Axis::p_y)).has_value(), {}});
    tables_depend_on_time_ = tables_depend_on_time_ || g.variables().contains(Variable::time);
  }
  tabulate();
}

void ProbeSums::begin(double time, bool is_full) {
  time_ = time;
  wanted_integrands_ = is_full ? probes_.integrands.size() : probes_.routine_integrands;
  if (tables_depend_on_time_) tabulate();
}

void ProbeSums::tabulate() {
  const Index length = grid_[grid_.last_axis()].points;
  for (GridIndex index; index[Axis::p_x] < plane_size_ / length; ++index[Axis::p_x]) {
    tabulator_.evaluate(index, time_);
    const Index row = index[Axis::p_x] * length;
    for (std::size_t table = 0; table < tabulated_columns_.size(); ++table) {
      std::ranges::copy(tabulator_[table], &tables_[table * plane_size_ + row]);
    }
  }
  const SliceBuffers<double> work(plane_size_, layout_.modes);
  for (std::size_t table = 0; table < spectra_.size(); ++table) {
    std::copy_n(&tables_[table * plane_size_], plane_size_, work.values.data());
    transform_.forward(work.values.data(), work.spectrum.data());
    auto& modes = spectra_[table].modes;
    modes.assign(work.spectrum.data(), work.spectrum.data() + layout_.modes);
    for (Index mode = 0; mode < layout_.modes; ++mode) {
      if (2 * (mode % (length / 2 + 1)) % length != 0) modes[mode] *= 2;
    }
  }
}

void ProbeSums::add_spectrum(Index plane, const std::complex<double>* spectrum) {
  const Index length = grid_[grid_.last_axis()].points;
  const Index row_modes = length / 2 + 1;
  const auto product = [](const std::complex<double>* a, const std::complex<double>* b,
                          Index count) {
    return dot(reinterpret_cast<const double*>(a), reinterpret_cast<const double*>(b), 2 * count);
  };

  // All modes of a row stand for their mirror images too, but the first and a Nyquist mode.
  double square = 2 * product(spectrum, spectrum, layout_.modes);
  for (Index row = 0; row < layout_.modes; row += row_modes) {
    square -= std::norm(spectrum[row]);
    if (length % 2 == 0) square -= std::norm(spectrum[row + length / 2]);
  }
  sum_of(probes_.integrands.size(), plane) = square * static_cast<double>(plane_size_);

  for (std::size_t table = 0; table < spectra_.size(); ++table) {
    if (tabulated_columns_[table] >= wanted_integrands_) break;
    const auto& [is_marginal, modes] = spectra_[table];
    double sum = product(modes.data(), spectrum, is_marginal ? row_modes : layout_.modes);
    for (Index row = row_modes; is_marginal && row < layout_.modes; row += row_modes) {
      sum += modes[row].real() * spectrum[row].real() + modes[row].imag() * spectrum[row].imag();
    }
    sum_of(tabulated_columns_[table], plane) = sum;
  }
}

template <class Real>
void ProbeSums::add_plane(Index plane, const Real* values) {
  sum_of(probes_.integrands.size(), plane) = dot(values, values, plane_size_);
  for (std::size_t table = 0; table < tabulated_columns_.size(); ++table) {
    if (tabulated_columns_[table] >= wanted_integrands_) break;
    sum_of(tabulated_columns_[table], plane) =
        dot(&tables_[table * plane_size_], values, plane_size_);
  }
  if (evaluated_columns_.empty()) return;

  for (const std::size_t column : evaluated_columns_) sum_of(column, plane) = 0;
  LineEvaluator& evaluator = evaluators_[thread_number()];
  const Index length = grid_[grid_.last_axis()].points;
  GridIndex index{{plane / grid_[Axis::y].points, plane % grid_[Axis::y].points, 0, 0}};
  for (; index[Axis::p_x] < plane_size_ / length; ++index[Axis::p_x], values += length) {
    evaluator.evaluate(index, time_);
    for (std::size_t i = 0; i < evaluated_columns_.size(); ++i) {
      sum_of(evaluated_columns_[i], plane) += dot(evaluator[i].data(), values, length);
    }
  }
}

template void ProbeSums::add_plane(Index, const double*);
template void ProbeSums::add_plane(Index, const float*);

void ProbeSums::finish(std::vector<double>& records) {
  std::vector<double> sums(probes_.terms.size());
  const Index length = grid_[grid_.positions().last].points;
  if (std::exchange(time_of_weights_, time_) == time_) weights_.forget();  // For a mean field.
  for (GridIndex index; index[Axis::x] < planes_ / length; ++index[Axis::x]) {
    weights_.evaluate(index, time_);
    for (std::size_t term = 0; term < sums.size(); ++term) {
      const double* const column = &plane_sums_[probes_.terms[term].column * planes_];
      sums[term] += dot(weights_[term].data(), column + index[Axis::x] * length, length);
    }
  }
  records.insert(records.end(), sums.begin(), sums.end());
}

}  // namespace wigner::cpu
