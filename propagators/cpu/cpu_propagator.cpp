#include "propagators/cpu/cpu_propagator.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "propagators/cpu/probe_sums.hpp"
#include "propagators/cpu/stage.hpp"

namespace wigner {
namespace {

/// Two stages over lines have far smaller tables than one over planes.
std::vector<Multiply> parts_of(const Multiply& stage) {
  if (const auto parts = split_by_freedom(stage)) return {parts->begin(), parts->end()};
  return {stage};
}

template <class Value>
std::vector<double> sum_axis(const Value* values, const AxisSum& shape) {
  constexpr Index widest_strip = 1024;
  const Index strips = (shape.inner + widest_strip - 1) / widest_strip;
  std::vector<double> sums(shape.outer * shape.inner);
  parallel_for(shape.outer * strips, [&](Index item) {
    const Index outer = item / strips;
    const Index begin = item % strips * widest_strip;
    const Index end = std::min(shape.inner, begin + widest_strip);
    for (Index j = 0; j < shape.length; ++j) {
      const Value* const row = values + (outer * shape.length + j) * shape.inner;
      for (Index i = begin; i < end; ++i) sums[outer * shape.inner + i] += row[i];
    }
  });
  return sums;
}

class CpuPropagator final : public Propagator {
 public:
  explicit CpuPropagator(Problem given)
      : Propagator(std::move(given)),
        grid_(problem().grid),
        state_(grid_.cells()),
        half_kick_(problem().scheme.half_kick, grid_),
        probe_sums_(problem().probes, grid_) {
    for (const Multiply& stage : problem().scheme.inner) {
      std::vector<cpu::Stage>& parts = inner_.emplace_back();
      for (const Multiply& part : parts_of(stage)) parts.emplace_back(part, grid_);
    }
  }

 private:
  void kick(double time, Kick parts) override {
    cpu::Stage::Pass pass{.before = parts.close ? 1 : 0, .after = parts.open ? 1 : 0};
    if (parts.record) {
      probe_sums_.begin(time);
      pass.inspect = [&](Index plane, const Real* values) { probe_sums_.add_plane(plane, values); };
    }
    half_kick_.apply(state_.data(), time, pass);
    if (parts.record) probe_sums_.finish(records_);
  }

  void apply_inner(std::size_t stage, double time) override {
    for (cpu::Stage& part : inner_[stage]) part.apply(state_.data(), time, {});
  }

  void record_sums(double time) override {
    probe_sums_.begin(time);
    parallel_for(grid_.cells(position_axes),
                 [&](Index plane) { probe_sums_.add_plane(plane, plane_at(plane).data()); });
    probe_sums_.finish(records_);
  }

  std::vector<double> take_records() override { return std::exchange(records_, {}); }

  void fill_state(const Expression& w) override {
    const GridIndex extents = grid_.extents();
    const Index length = extents[Axis::p_y];
    auto evaluators =
        for_each_thread([&] { return LineEvaluator({&w, 1}, grid_, Axis::p_y, length); });
    parallel_for(grid_.cells() / length, evaluators, [&](Index line, LineEvaluator& evaluator) {
      evaluator.evaluate(unflatten(line * length, extents), 0);
      std::ranges::copy(evaluator[0], state_.data() + line * length);
    });
  }

  void write_cells(Index first_cell, std::span<const Real> values) override {
    std::ranges::copy(values, state_.data() + first_cell);
  }

  void read_cells(Index first_cell, std::span<Real> values) override {
    std::copy_n(state_.data() + first_cell, values.size(), values.begin());
  }

  std::vector<double> sum_planes() override {
    const Index planes = grid_.cells(position_axes);
    std::vector<double> sums(2 * planes);
    parallel_for(planes, [&](Index plane) {
      double total = 0;
      double magnitude = 0;
      for (const Real w : plane_at(plane)) {
        total += w;
        magnitude += std::abs(w) - w;
      }
      sums[plane] = total;
      sums[planes + plane] = magnitude / 2;
    });
    return sums;
  }

  void form_marginal(const AxisSum& shape) override { marginal_ = sum_axis(state_.data(), shape); }

  std::vector<double> sum_marginal(const AxisSum& shape) override {
    return sum_axis(marginal_.data(), shape);
  }

  [[nodiscard]] std::span<const Real> plane_at(Index plane) const {
    const Index size = grid_.cells(momentum_axes);
    return {state_.data() + plane * size, static_cast<std::size_t>(size)};
  }

  const Grid& grid_;
  cpu::AlignedArray<Real> state_;
  cpu::Stage half_kick_;
  std::vector<std::vector<cpu::Stage>> inner_;
  cpu::ProbeSums probe_sums_;
  std::vector<double> records_;
  std::vector<double> marginal_;
};

}  // namespace

std::unique_ptr<Propagator> make_cpu_propagator(Problem problem) {
  return std::make_unique<CpuPropagator>(std::move(problem));
}

double cpu_bytes(const Problem& problem) {
  const Grid& grid = problem.grid;
  const std::size_t sums =
      problem.probes.columns() * (grid.cells(position_axes) + grid.cells(momentum_axes)) +
      2 * marginal_cells(grid);
  double bytes = grid.bytes(sizeof(Real)) + static_cast<double>(sums) * sizeof(double) +
                 cpu::Stage::bytes(problem.scheme.half_kick, grid);
  for (const Multiply& stage : problem.scheme.inner) {
    for (const Multiply& part : parts_of(stage)) bytes += cpu::Stage::bytes(part, grid);
  }
  return bytes;
}

}  // namespace wigner
