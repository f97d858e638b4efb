#include "propagators/cpu/cpu_state.hpp"

#include <algorithm>

#include "core/expression/evaluator.hpp"
#include "core/parallel.hpp"
#include "propagators/cpu/fftw_transform.hpp"
#include "propagators/sheets.hpp"

namespace wigner {
namespace {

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

class CpuState final : public State {
 public:
  explicit CpuState(const Grid& grid)
      : State(grid),
        planes_(grid.cells(position_axes)),
        plane_size_(grid.cells(momentum_axes)),
        cells_(grid.cells()) {}

  [[nodiscard]] Real* cells() const override { return cells_.data(); }

  void fill(const Expression& w) override { tabulate(w, grid(), grid().extents(), cells()); }

  void fill_from_modes(const ComplexExpression& modes) override {
    const Sheets sheets(grid(), grid().momenta());
    const Index length = sheets.mode_extents[grid().last_axis()];
    const cpu::FftwTransform transform(sheets.shape, 1);
    auto workspaces = for_each_thread([&] {
      return std::pair{
          LineEvaluator(std::array{modes.re, modes.im}, grid(), grid().last_axis(), length),
          cpu::SheetBuffers(sheets.size, sheets.modes)};
    });
    parallel_for(planes_, workspaces, [&](Index plane, auto& workspace) {
      auto& [evaluator, buffers] = workspace;
      cpu::Complex* mode = buffers.spectrum.data();
      GridIndex index = unflatten(plane, sheets.extents);
      for (; index[Axis::p_x] < sheets.modes / length; ++index[Axis::p_x]) {
        evaluator.evaluate(index, 0);
        for (Index j = 0; j < length; ++j) *mode++ = {evaluator[0][j], evaluator[1][j]};
      }
      transform.backward(buffers.spectrum.data(), buffers.values.data());
      std::copy_n(buffers.values.data(), plane_size_, cells() + plane * plane_size_);
    });
  }

  void combine(double weight, const State& other, double other_weight) override {
    parallel_for(planes_, [&](Index plane) {
      Real* const own = cells() + plane * plane_size_;
      const Real* const others = other.cells() + plane * plane_size_;
      for (Index i = 0; i < plane_size_; ++i) own[i] = weight * own[i] + other_weight * others[i];
    });
  }

 private:
  void write_cells(Index first_cell, std::span<const Real> values) override {
    std::ranges::copy(values, cells() + first_cell);
  }

  void read_cells(Index first_cell, std::span<Real> values) override {
    std::copy_n(cells() + first_cell, values.size(), values.begin());
  }

  std::vector<double> sum_planes() override {
    std::vector<double> sums(sums_of_a_plane * planes_);
    parallel_for(planes_, [&](Index plane) {
      double total = 0;
      double negative = 0;
      double square = 0;
      for (const double w : std::span(cells() + plane * plane_size_, plane_size_)) {
        total += w;
        negative += std::abs(w) - w;
        square += w * w;
      }
      sums[plane] = total;
      sums[planes_ + plane] = negative / 2;
      sums[2 * planes_ + plane] = square;
    });
    return sums;
  }

  void form_marginal(const AxisSum& shape) override { marginal_ = sum_axis(cells(), shape); }

  std::vector<double> sum_marginal(const AxisSum& shape) override {
    return sum_axis(marginal_.data(), shape);
  }

  Index planes_;
  Index plane_size_;
  cpu::AlignedArray<Real> cells_;
  std::vector<double> marginal_;
};

}  // namespace

std::unique_ptr<State> make_cpu_state(const Grid& grid) { return std::make_unique<CpuState>(grid); }

}  // namespace wigner
