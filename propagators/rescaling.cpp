#include <cmath>
#include <numbers>

#include "core/parallel.hpp"
#include "propagators/cpu/fftw_transform.hpp"
#include "propagators/resampling.hpp"

namespace wigner {

std::vector<double> rescaling_matrix(const Rescale& stage, const AxisGrid& axis, double time) {
  const double factor = stage.factor_at(time);
  constexpr double turn = 2 * std::numbers::pi;
  const Index n = axis.points;
  const auto points = static_cast<double>(n);
  const std::vector<double> coordinates = axis.coordinates();
  const cpu::FftwTransform<double> transform({&n, 1}, 1);
  auto workspaces =
      for_each_thread([&] { return cpu::SliceBuffers<double>(n, n / 2 + 1); }, threads_for(n * n));

  std::vector<double> matrix(n * n);
  parallel_for(n, workspaces, [&](Index source, cpu::SliceBuffers<double>& work) {
    const double cells_moved = (factor - 1) * coordinates[source] / axis.spacing();
    for (Index k = 0; k <= n / 2; ++k) {
      const auto mode = static_cast<double>(k);
      const double wave = turn * mode / (axis.max - axis.min);
      const double turns = (static_cast<double>(k * source % n) + mode * cells_moved) / points;
      const std::complex<double> value =
          std::polar(std::exp(-stage.variance * wave * wave / 2) / points, -turn * turns);
      // The Nyquist mode gets the mean over its two signs.
      work.spectrum.data()[k] = 2 * k == n ? value.real() : value;
    }
    transform.backward(work.spectrum.data(), work.values.data());
    for (Index target = 0; target < n; ++target) {
      matrix[target * n + source] = work.values.data()[target];
    }
  });
  return matrix;
}

double rescaling_matrix_bytes(const Rescale& stage, const Grid& grid) {
  return std::pow(static_cast<double>(grid[stage.along].points), 2) * sizeof(double);
}

}  // namespace wigner
