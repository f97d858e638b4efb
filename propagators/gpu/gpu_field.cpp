#include <algorithm>
#include <numbers>

#include "propagators/field_solver.hpp"
#include "propagators/gpu/gpu_state.hpp"
#include "propagators/gpu/source_builder.hpp"

namespace wigner {
namespace {

std::vector<int> modes_of_fine(const FieldModes& modes) {
  std::vector<int> numbers(modes.fine_count, -1);
  for (Index mode = 0; mode < modes.count; ++mode)
    numbers[modes.fine_mode(mode)] = static_cast<int>(mode);
  return numbers;
}

static_assert(kernels::plane_refinement == FieldGrid::plane_refinement);

bool is_small(const FieldGrid& points) {
  return points.grid.has(Axis::y) &&
         std::ranges::max(points.padded) <= kernels::most_points_of_a_small_field;
}

/// Those of unity for the fine points along x, and then along y.
std::vector<kernels::PreciseComplex> roots_for(const FieldGrid& points) {
  std::vector<kernels::PreciseComplex> roots;
  for (const Index order : points.fine) {
    for (Index j = 0; is_small(points) && j < order; ++j) {
      const long double angle = 2 * std::numbers::pi_v<long double> * j / order;
      roots.push_back({static_cast<double>(std::cos(angle)), static_cast<double>(std::sin(angle))});
    }
  }
  return roots;
}

class GpuField final : public FieldSolver {
 public:
  GpuField(const MeanField& field, const FieldGrid& points, double time, GpuState& state)
      : state_(state),
        device_(state.device()),
        modes_(field, points, time),
        module_(device_.load(SourceBuilder(state.precision()).build("propagators/gpu/field.cu"))),
        table_(device_, modes_.table),
        mode_of_fine_(device_, modes_of_fine(modes_)),
        padded_(device_, std::vector<double>(points.padded[0] * points.padded[1])),
        spectrum_(device_, modes_.count),
        fine_spectrum_(device_, modes_.fine_count),
        fine_(device_, points.fine[0] * points.fine[1]),
        roots_(device_, roots_for(points)) {
    if (is_small(points)) return;
    forward_ = device_.plan_transform(modes_.padded_shape, 1);
    backward_ = device_.plan_transform(modes_.fine_shape, 1);
    work_ = device_.allocate(std::max(forward_->work_bytes(), backward_->work_bytes()));
  }

  [[nodiscard]] const double* coefficients() const override { return fine_.data(); }

  void update(double time) override {
    const Grid& grid = state_.grid();
    if (modes_.set_time(time,
                        state_.unit() * grid[Axis::p_x].spacing() * grid[Axis::p_y].spacing()))
      device_.upload(table_.data(), modes_.table.data(), modes_.table.size() * sizeof(double));
    sum_density();
    solve();
  }

 private:
  void launch(const char* kernel, Index blocks, const auto& arguments,
              Index threads = kernels::block_size) {
    module_->launch(kernel,
                    {.blocks = blocks, .threads = static_cast<int>(threads), .starts_early = true},
                    arguments);
  }

  void sum_density() {
    const Grid& grid = state_.grid();
    const Index columns = modes_.layout.padded[1];
    const AxisGrid::Part x = grid[Axis::x].place();
    double* const first = padded_.data() + x.first * columns + grid[Axis::y].place().first;
    kernels::DensityArguments arguments{state_.view(), first, x.stride * columns, nullptr, 0};
    if (const auto parts = std::exchange(state_.density_in_parts, std::nullopt)) {
      std::tie(arguments.parts, arguments.part_count) = std::tie(parts->values, parts->count);
      launch("add_density_parts", ceil_div(grid.cells(position_axes), kernels::warp_size),
             arguments);
    } else {
      module_->launch("sum_density", block_for_each_plane(grid), arguments);
    }
    if (!state_.sum_over_processes) return;
    std::vector<double> density = gpu::download(device_, padded_.data(), x.whole * columns);
    state_.sum_over_processes(density);
    device_.upload(padded_.data(), density.data(), density.size() * sizeof(double));
  }

  void solve() {
    const FieldGrid& layout = modes_.layout;
    const kernels::FieldArguments arguments{
        .modes = spectrum_.data(),
        .table = table_.data(),
        .count = modes_.count,
        .contact = modes_.strengths[0],
        .pair = modes_.strengths[1],
        .poisson = modes_.strengths[2],
        .mode_of_fine = mode_of_fine_.data(),
        .fine_modes = fine_spectrum_.data(),
        .fine_count = modes_.fine_count,
        .padded = padded_.data(),
        .rows = static_cast<int>(layout.padded[0]),
        .columns = static_cast<int>(layout.padded[1]),
        .filled_rows = static_cast<int>(layout.grid[Axis::x].place().whole),
        .filled_columns = static_cast<int>(layout.grid[Axis::y].place().whole),
        .fine = fine_.data(),
        .fine_rows = static_cast<int>(layout.fine[0]),
        .fine_columns = static_cast<int>(layout.fine[1]),
        .roots_along_x = roots_.data(),
        .roots_along_y = forward_ ? nullptr : roots_.data() + layout.fine[0]};
    if (!forward_) {
      launch("solve_along_x", layout.padded[1] / 2 + 1, arguments);
      launch("sum_along_y", layout.fine[0], arguments,
             ceil_div(layout.padded[1], kernels::warp_size) * kernels::warp_size);
      return;
    }
    forward_->forward(padded_.data(), spectrum_.data(), work_.get());
    launch("spread_modes", ceil_div(modes_.fine_count, kernels::block_size), arguments);
    backward_->backward(fine_spectrum_.data(), fine_.data(), work_.get());
  }

  GpuState& state_;
  gpu::Device& device_;
  FieldModes modes_;
  std::shared_ptr<gpu::Module> module_;
  std::shared_ptr<gpu::RealTransform> forward_;  ///< Null for a small field.
  std::shared_ptr<gpu::RealTransform> backward_;
  gpu::Memory work_;
  gpu::Buffer<double> table_;
  gpu::Buffer<int> mode_of_fine_;
  gpu::Buffer<double> padded_;
  gpu::Buffer<kernels::PreciseComplex> spectrum_;
  gpu::Buffer<kernels::PreciseComplex> fine_spectrum_;
  gpu::Buffer<double> fine_;
  gpu::Buffer<kernels::PreciseComplex> roots_;
};

}  // namespace

std::shared_ptr<FieldSolver> GpuState::make_field_solver(const MeanField& field,
                                                         const FieldGrid& points, double time) {
  return std::make_shared<GpuField>(field, points, time, *this);
}

}  // namespace wigner
