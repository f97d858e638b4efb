// Subspace iteration. A Chebyshev polynomial of H suppresses all above a block of waves, and the
// Rayleigh-Ritz step tells the levels within it apart, however close they lie.

#include <numeric>
#include <random>

#include "core/parallel.hpp"
#include "initial/wave_grid.hpp"

namespace wigner::initial {
namespace {

/// Jacobi's rotation in the plane (i, j), of a Hermitian matrix and of its eigenvectors so far.
void rotate(std::vector<Wave>& matrix, std::vector<Wave>& vectors, std::size_t i, std::size_t j) {
  const std::complex<double> entry = matrix[i][j];
  const double ratio = (matrix[j][j].real() - matrix[i][i].real()) / (2 * std::abs(entry));
  const double tangent = std::copysign(1.0, ratio) / (std::abs(ratio) + std::hypot(1.0, ratio));
  const double cosine = 1 / std::hypot(1.0, tangent);
  const std::complex<double> sine = tangent * cosine * entry / std::abs(entry);
  const auto turn = [&](std::complex<double>& a, std::complex<double>& b, std::complex<double> s) {
    std::tie(a, b) = std::pair(cosine * a - std::conj(s) * b, s * a + cosine * b);
  };
  for (std::size_t k = 0; k < matrix.size(); ++k) {
    turn(matrix[k][i], matrix[k][j], sine);
    turn(vectors[i][k], vectors[j][k], sine);
  }
  for (std::size_t k = 0; k < matrix.size(); ++k) turn(matrix[i][k], matrix[j][k], std::conj(sine));
}

/// Leaves the eigenvalues on the diagonal, and returns the eigenvectors.
std::vector<Wave> diagonalise(std::vector<Wave>& matrix) {
  constexpr int most_sweeps = 40;
  std::vector<Wave> vectors(matrix.size(), Wave(matrix.size()));
  double size = 0;
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    vectors[i][i] = 1;
    size = std::max(size, std::abs(matrix[i][i]));
  }
  bool has_turned = true;
  for (int sweep = 0; sweep < most_sweeps && std::exchange(has_turned, false); ++sweep) {
    for (std::size_t i = 0; i < matrix.size(); ++i) {
      for (std::size_t j = i + 1; j < matrix.size(); ++j) {
        if (std::abs(matrix[i][j]) <= 1e-17 * size) continue;
        rotate(matrix, vectors, i, j);
        has_turned = true;
      }
    }
  }
  return vectors;
}

class Subspace {
 public:
  Subspace(const WaveGrid& h, std::size_t count)
      : top(std::ranges::max(h.kinetic) + std::ranges::max(h.potential)), h_(h) {
    std::minstd_rand numbers;  // The standard fixes its sequence.
    waves.assign(count, Wave(h.potential.size()));
    for (Wave& wave : waves) {
      for (std::complex<double>& value : wave)
        value = static_cast<double>(numbers()) / std::minstd_rand::max() - 0.5;
    }
    find_levels();
  }

  void improve() {
    // Between the lowest level and the highest, the polynomial falls by this exponential at most.
    constexpr double largest_exponent = 14;
    const double cut = levels.back();
    const double half = (top - cut) / 2;
    const double growth = std::acosh(1 + cut / half);
    const int degree = static_cast<int>(std::clamp(largest_exponent / growth, 2.0, 2000.0));
    parallel_for(std::ssize(waves), [&](Index n) {
      Wave before(waves[n].size());
      for (int k = 0; k < degree; ++k) {
        Wave next = h_.energy_of(h_.potential, waves[n]);
        for (std::size_t i = 0; i < next.size(); ++i)
          next[i] = (k == 0 ? 1 : 2) / half * (next[i] - (cut + half) * waves[n][i]) - before[i];
        before = std::exchange(waves[n], std::move(next));
      }
    });
    find_levels();
  }

  [[nodiscard]] double residual_of(const Wave& wave) const {
    Wave rest = h_.energy_of(h_.potential, wave);
    add_multiple(rest, -inner_product(wave, rest), wave);
    return std::sqrt(inner_product(rest, rest).real());
  }

  std::vector<Wave> waves;
  std::vector<double> levels;
  double top;  ///< Of the spectrum.

 private:
  void find_levels() {
    const Index count = std::ssize(waves);
    for (Index n = 0; n < count; ++n) {
      for (Index k = 0; k < 2 * n; ++k)  // Twice, for the rounding.
        add_multiple(waves[n], -inner_product(waves[k % n], waves[n]), waves[k % n]);
      normalise(waves[n]);
    }
    std::vector<Wave> matrix(count, Wave(count));
    parallel_for(count, [&](Index n) {
      const Wave image = h_.energy_of(h_.potential, waves[n]);
      for (Index k = 0; k <= n; ++k) {
        matrix[k][n] = inner_product(waves[k], image);
        matrix[n][k] = std::conj(matrix[k][n]);
      }
    });
    const std::vector<Wave> vectors = diagonalise(matrix);
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index n) { return std::pair(matrix[n][n].real(), n); });
    const std::vector<Wave> basis = std::exchange(waves, std::vector(count, Wave(waves[0].size())));
    levels.resize(count);
    parallel_for(count, [&](Index n) {
      levels[n] = matrix[order[n]][order[n]].real();
      for (Index k = 0; k < count; ++k) add_multiple(waves[n], vectors[order[n]][k], basis[k]);
    });
  }

  const WaveGrid& h_;
};

}  // namespace

std::pair<Wave, double> eigenstate_of(const WaveGrid& h, int level, const Context& context) {
  constexpr int most_rounds = 300;
  const std::size_t count = level + 9 + level / 2;
  if (3 * count > 2 * h.potential.size()) {
    GridProblem problem(context.grid);
    for (const Axis axis : context.grid.axes()) {
      const Interval span = context.run.region().axes[axis];
      problem.needs_box(axis, span.at(-0.25), span.at(1.25));
    }
    context.refuse(fmt::format("the box holds too few states for the level {}", level), problem);
  }
  Subspace block(h, count);
  const double rounding = 3e-14 * block.top;
  const auto refuse = [&](const std::string& text) { throw KeyError(context.key("level"), text); };
  const auto is_found = [&](int n) { return block.residual_of(block.waves[n]) < rounding; };
  for (int round = 0; !is_found(level) || !is_found(level + 1); ++round) {
    if (round == most_rounds)
      refuse("the search for this level does not settle, as many lie close to it; take another");
    context.listener.progress(1.0 * round / most_rounds,
                              fmt::format("finding the level {}", level));
    block.improve();
  }

  const std::vector<double>& levels = block.levels;
  const double least_gap = std::max(1e-7 * (levels.back() - levels.front()), 1e3 * rounding);
  const auto is_close = [&](double other) { return std::abs(other - levels[level]) < least_gap; };
  if (std::ranges::count_if(levels, is_close) == 1) return {block.waves[level], levels[level]};
  if (level > 0) {
    refuse(
        fmt::format("the level {} has the energy of its neighbour, so no one state belongs to "
                    "it; break the symmetry of the potential a little, or give a wavefunction",
                    level));
  }

  // Rounding mixes levels as close as these. The ground state has no node, so where equal wells
  // make them, it is the part of a constant that lies among them.
  Wave even(h.potential.size());
  for (std::size_t n = 0; n < count && is_close(levels[n]); ++n)
    add_multiple(even, inner_product(block.waves[n], Wave(even.size(), 1)), block.waves[n]);
  normalise(even);
  return {block.residual_of(even) < 3 * rounding ? even : block.waves[0], levels[0]};
}

}  // namespace wigner::initial
