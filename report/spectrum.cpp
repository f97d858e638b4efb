#include <bit>
#include <numbers>

#include "propagators/cpu/fftw_transform.hpp"
#include "report/readers.hpp"
#include "report/thinning.hpp"

namespace wigner::report {

/// 2 Re of the integral of C(t) exp(i omega t) cos^2(pi t/(2 T)) from 0 to T, by the trapezoidal
/// rule. The window hides any last step that is shorter.
Chart spectrum_of(const std::string& name, const Hdf5Reader& observables, Index most_points) {
  constexpr Index most_rows = 1 << 20;
  constexpr double negligible = 2e-3;
  Chart chart{.title = "Spectrum of " + name,
              .label = "S(ω)",
              .caption = "",
              .curves = {},
              .axis = {.includes_zero = true},
              .across = "ω"};
  const auto [times, parts] =
      observables.records({{name + "_real", "", {}}, {name + "_imag", "", {}}}, 0,
                          std::min(most_rows, observables.rows()));
  const double step = times.size() > 1 ? times[1] - times[0] : 0;
  Index rows = 1;
  while (rows < std::ssize(times) &&
         std::abs(times[rows] - times[0] - static_cast<double>(rows) * step) < 1e-3 * step)
    ++rows;
  if (rows < 3) return chart;

  const auto size = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(8 * rows)));
  const cpu::SliceBuffers<std::complex<double>> work(size, size);
  std::fill_n(work.spectrum.data(), size, 0);
  for (Index i = 0; i < rows; ++i) {
    const double window =
        std::cos(std::numbers::pi / 2 * static_cast<double>(i) / static_cast<double>(rows - 1));
    work.spectrum.data()[i] =
        (i == 0 ? 1 : 2) * step * window * window * std::complex(parts[0][i], parts[1][i]);
  }
  cpu::FftwTransform<std::complex<double>>({&size, 1}, 1)
      .backward(work.spectrum.data(), work.values.data());

  const auto value = [&](Index k) { return work.values.data()[(k + size) % size].real(); };
  double peak = 0;
  for (Index k = 0; k < size; ++k) peak = std::max(peak, std::abs(value(k)));
  Index first = -size / 2;
  Index last = size / 2 - 1;
  while (first < -1 && std::abs(value(first + 8)) < negligible * peak) ++first;
  while (last > 1 && std::abs(value(last - 8)) < negligible * peak) --last;
  Envelope envelope(last - first + 1, most_points);
  const double unit = 2 * std::numbers::pi / (static_cast<double>(size) * step);
  for (Index k = first; k <= last; ++k) envelope.add(unit * static_cast<double>(k), value(k));
  chart.curves = {envelope.curve("S")};
  chart.caption = fmt::format("The end of the run blurs each line over {:.2g}.",
                              2 * std::numbers::pi / (times[rows - 1] - times[0]));
  return chart;
}

}  // namespace wigner::report
