#include "core/parallel.hpp"
#include "propagators/backends.hpp"
#include "propagators/cpu/multiplier.hpp"
#include "propagators/cpu/probe_sums.hpp"
#include "propagators/resampling.hpp"

namespace wigner {
namespace {

/// Two stages over lines have far smaller tables than one over planes.
std::vector<Multiply> separated(const Multiply& stage) {
  if (const auto parts = split_by_freedom(stage)) return {parts->begin(), parts->end()};
  return {stage};
}

template <class Real>
class CpuPropagator final : public Propagator {
 public:
  CpuPropagator(Problem given, State& state)
      : Propagator(with_field_of(state, std::move(given)), state),
        grid_(problem().grid),
        state_(dynamic_cast<LocalState&>(state)),
        half_kick_(problem().has_a_kick ? Multiplier::make(problem().scheme.half_kick, grid_)
                                        : nullptr),
        probe_sums_(problem().probes, grid_) {
    if (const std::optional<Multiply>& first = problem().scheme.after_opening) add(*first);
    end_opening_passes();
    for (const Stage& stage : problem().scheme.body)
      std::visit([&](const auto& either) { add(either); }, stage);
  }

 private:
  using Multiplier = cpu::Multiplier<Real>;

  [[nodiscard]] Real* cells() const { return static_cast<Real*>(state_.cells()); }

  void add(const Rescale& stage) {
    add_pass([this, stage, matrix = std::vector<double>(), factor = 0.0](double time) mutable {
      const double now = stage.factor_at(time);
      if (matrix.empty() || now != factor)
        matrix = rescaling_matrix(stage, grid_[stage.along], time);
      factor = now;
      if (now != 1 || stage.variance != 0)
        cpu::multiply_lines(matrix, stage.along, grid_.extents(), cells(), cells());
    });
  }

  void add(const Multiply& stage) {
    add_field_update(stage.field_delay);
    for (const Multiply& part : separated(stage)) {
      const std::shared_ptr<Multiplier> multiplier = Multiplier::make(part, grid_);
      add_pass([this, multiplier](double time) { multiplier->apply(cells(), time, {}); });
    }
  }

  void kick(double time, Kick parts) override {
    typename Multiplier::Pass pass{.before = parts.close ? 1 : 0, .after = parts.open ? 1 : 0};
    if (parts.record) {
      probe_sums_.begin(time, is_full_record(step()));
      if (probe_sums_.takes_spectra()) {
        pass.see_spectrum = [&](Index plane, const auto* spectrum) {
          probe_sums_.add_spectrum(plane, spectrum);
        };
      } else {
        pass.see_values = [&](Index plane, const double* values) {
          probe_sums_.add_plane(plane, values);
        };
      }
    }
    half_kick_->apply(cells(), time, pass);
    if (parts.record) probe_sums_.finish(records_);
  }

  void record_sums(double time) override {
    probe_sums_.begin(time, is_full_record(step()));
    parallel_for(
        grid_.cells(position_axes),
        [&](Index plane) {
          probe_sums_.add_plane(plane, cells() + plane * grid_.cells(momentum_axes));
        },
        cpu::threads_for_a_pass(grid_));
    probe_sums_.finish(records_);
  }

  std::vector<double> take_records() override { return std::exchange(records_, {}); }

  const Grid& grid_;
  const LocalState& state_;
  std::unique_ptr<Multiplier> half_kick_;
  cpu::ProbeSums probe_sums_;
  std::vector<double> records_;
};

}  // namespace

Backend cpu_backend() {
  return {[](const Grid& grid, Precision precision) { return make_cpu_state(grid, precision); },
          [](Problem problem, State& state) -> std::unique_ptr<Propagator> {
            if (problem.precision == Precision::float64) {
              return std::make_unique<CpuPropagator<double>>(std::move(problem), state);
            }
            return std::make_unique<CpuPropagator<float>>(std::move(problem), state);
          },
          make_cpu_state};
}

double cpu_bytes(const Problem& problem) {
  const Grid& grid = problem.grid;
  const std::size_t sums =
      problem.probes.columns() * (grid.cells(position_axes) + 3 * grid.cells(momentum_axes)) +
      2 * marginal_cells(grid);
  double bytes = problem.state_bytes() + static_cast<double>(sums) * sizeof(double);
  if (problem.has_a_kick)
    bytes += cpu::multiplier_bytes(problem.scheme.half_kick, grid, problem.precision);
  if (const std::optional<Multiply>& first = problem.scheme.after_opening)
    bytes += cpu::multiplier_bytes(*first, grid, problem.precision);
  for (const Stage& stage : problem.scheme.body) {
    if (const auto* const rescale = std::get_if<Rescale>(&stage)) {
      bytes += rescaling_matrix_bytes(*rescale, grid);
      continue;
    }
    for (const Multiply& part : separated(std::get<Multiply>(stage))) {
      bytes += cpu::multiplier_bytes(part, grid, problem.precision);
    }
  }
  return bytes;
}

}  // namespace wigner
