#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/expression/evaluator.hpp"
#include "core/parallel.hpp"
#include "propagators/backends.hpp"
#include "propagators/cpu/fftw_transform.hpp"
#include "propagators/cpu/multiplier.hpp"
#include "propagators/fft_layout.hpp"
#include "propagators/field_solver.hpp"
#include "support/wide_vectors.hpp"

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

/// Of W, of max(-W, 0) and of W^2.
template <class Real>
WIGNER_WIDE_VECTORS std::array<double, 3> sums_of(const Real* cells, Index count) {
  FourLanes total{};
  FourLanes negative{};
  FourLanes square{};
  const auto add = [&](const FourLanes& w) {
    total += w;
    negative -= w < 0 ? w : 0;
    square += w * w;
  };
  Index i = 0;
  for (; i + 4 <= count; i += 4) add(FourLanes{cells[i], cells[i + 1], cells[i + 2], cells[i + 3]});
  for (; i < count; ++i) add(FourLanes{cells[i]});
  return {sum_of_lanes(total), sum_of_lanes(negative), sum_of_lanes(square)};
}

template <class Real>
class CpuField final : public FieldSolver {
 public:
  CpuField(const MeanField& field, const FieldGrid& points, double time, const LocalState& state)
      : state_(state), field_(field, points, time), sums_(points.grid.cells(position_axes)) {}

  [[nodiscard]] const double* coefficients() const override { return field_.coefficients(); }

  void update(double time) override {
    const Grid& grid = state_.grid();
    const Index size = grid.cells(momentum_axes);
    const AxisGrid::Part x = grid[Axis::x].place();
    const AxisGrid::Part y = grid[Axis::y].place();
    std::ranges::fill(sums_, 0);
    const auto sum_plane = [&, width = grid[Axis::y].points](Index plane) {
      const Real* const cells = static_cast<const Real*>(state_.cells()) + plane * size;
      sums_[(x.first + plane / width * x.stride) * y.whole + y.first + plane % width] =
          std::reduce(cells, cells + size, 0.0, std::plus<double>{});
    };
    parallel_for(grid.cells(position_axes), sum_plane, threads_for(grid.cells()));
    if (state_.sum_over_processes) state_.sum_over_processes(sums_);
    field_.solve(sums_, time,
                 state_.unit() * grid[Axis::p_x].spacing() * grid[Axis::p_y].spacing());
  }

 private:
  const LocalState& state_;
  HostField field_;
  std::vector<double> sums_;
};

template <class Real>
class CpuState final : public LocalState {
 public:
  CpuState(const Grid& grid, Precision precision, void* borrowed)
      : LocalState(grid, precision),
        planes_(grid.cells(position_axes)),
        plane_size_(grid.cells(momentum_axes)),
        own_cells_(borrowed != nullptr ? 1 : grid.cells()),
        sums_(projection_sums(grid)) {
    move_to(borrowed != nullptr ? borrowed : own_cells_.data());
  }

  HostMemory allocate_on_host(std::size_t bytes) override {
    return {cpu::allocate_aligned(bytes), cpu::FftwDeleter{}};
  }

  std::shared_ptr<FieldSolver> make_field_solver(const MeanField& field, const FieldGrid& points,
                                                 double time) override {
    return std::make_shared<CpuField<Real>>(field, points, time, *this);
  }

 private:
  std::vector<double> sum_products(const State& other) override {
    std::vector<double> sums(planes_);
    const auto sum_plane = [&](Index plane) {
      const Real* const others =
          static_cast<const Real*>(cells_of_local(other)) + plane * plane_size_;
      sums[plane] = std::transform_reduce(others, others + plane_size_, cells_of(plane), 0.0,
                                          std::plus<double>{}, std::multiplies<double>{});
    };
    parallel_for(planes_, sum_plane, threads_for(grid().cells()));
    return sums;
  }

  [[nodiscard]] Real* cells_of(Index plane) const {
    return static_cast<Real*>(cells()) + plane * plane_size_;
  }

  double fill_cells(const Expression& w, double factor) override {
    const Index length = grid()[grid().last_axis()].points;
    auto evaluators =
        for_each_thread([&] { return LineEvaluator({&w, 1}, grid(), grid().last_axis(), length); },
                        cpu::threads_for_a_pass(grid()));
    std::vector<double> sizes(planes_);
    parallel_for(planes_, evaluators, [&](Index plane, LineEvaluator& evaluator) {
      Real* cell = cells_of(plane);
      double size = 0;
      GridIndex index = unflatten(plane * plane_size_, grid().extents());
      for (; index[Axis::p_x] < plane_size_ / length; ++index[Axis::p_x]) {
        evaluator.evaluate(index, 0);
        for (const double value : evaluator[0]) {
          *cell++ = static_cast<Real>(factor * value);
          size += std::abs(value);
        }
      }
      sizes[plane] = size;
    });
    return std::accumulate(sizes.begin(), sizes.end(), 0.0);
  }

  void fill_cells_from_modes(const ComplexExpression& modes) override {
    const FftLayout layout(grid(), grid().momenta());
    const Index length = layout.mode_extents[grid().last_axis()];
    const cpu::FftwTransform<double> transform(layout.shape, 1);
    auto workspaces = for_each_thread([&] {
      return std::pair{
          LineEvaluator(std::array{modes.re, modes.im}, grid(), grid().last_axis(), length),
          cpu::SliceBuffers<double>(layout.size, layout.modes)};
    });
    parallel_for(planes_, workspaces, [&](Index plane, auto& workspace) {
      auto& [evaluator, buffers] = workspace;
      std::complex<double>* mode = buffers.spectrum.data();
      GridIndex index = unflatten(plane, layout.extents);
      for (; index[Axis::p_x] < layout.modes / length; ++index[Axis::p_x]) {
        evaluator.evaluate(index, 0);
        for (Index j = 0; j < length; ++j) *mode++ = {evaluator[0][j], evaluator[1][j]};
      }
      transform.backward(buffers.spectrum.data(), buffers.values.data());
      std::copy_n(buffers.values.data(), plane_size_, cells_of(plane));
    });
  }

  void combine_cells(double weight, const State& other, double other_weight) override {
    parallel_for(
        planes_,
        [&](Index plane) {
          Real* const own = cells_of(plane);
          const Real* const others =
              static_cast<const Real*>(cells_of_local(other)) + plane * plane_size_;
          for (Index i = 0; i < plane_size_; ++i)
            own[i] = static_cast<Real>(weight * own[i] + other_weight * others[i]);
        },
        threads_for(grid().cells()));
  }

  void write_bytes(std::size_t first, std::size_t count, const void* source) override {
    std::memcpy(static_cast<std::byte*>(cells()) + first, source, count);
  }

  void read_bytes(std::size_t first, std::size_t count, void* destination) override {
    std::memcpy(destination, static_cast<std::byte*>(cells()) + first, count);
  }

  void sum_planes() override {
    parallel_for(
        planes_,
        [&](Index plane) {
          const auto sums = sums_of(cells_of(plane), plane_size_);
          for (Index kind = 0; kind < sums_of_a_plane; ++kind)
            sums_[kind * planes_ + plane] = sums.at(kind);
        },
        threads_for(grid().cells()));
  }

  void form_marginal(const AxisSum& shape) override { marginal_ = sum_axis(cells_of(0), shape); }

  void sum_marginal(const AxisSum& shape, Index first) override {
    std::ranges::copy(sum_axis(marginal_.data(), shape), sums_.begin() + first);
  }

  const double* gathered_sums() override { return sums_.data(); }

  Index planes_;
  Index plane_size_;
  cpu::AlignedArray<Real> own_cells_;
  std::vector<double> marginal_;
  std::vector<double> sums_;
};

}  // namespace

std::unique_ptr<LocalState> make_cpu_state(const Grid& grid, Precision precision,
                                           const BorrowedMemory& memory) {
  if (precision == Precision::float64)
    return std::make_unique<CpuState<double>>(grid, precision, memory.cells);
  return std::make_unique<CpuState<float>>(grid, precision, memory.cells);
}

std::unique_ptr<State> State::make_in_main_memory(const Grid& grid) const {
  return make_cpu_state(grid, Precision::float64);
}

}  // namespace wigner
