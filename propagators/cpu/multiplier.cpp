#include "propagators/cpu/multiplier.hpp"

#include <algorithm>

#include "propagators/cpu/factor_table.hpp"

namespace wigner::cpu {
namespace {

/// How the slices of a stage are cut into tiles.
///
/// A stage maps real slices to real slices. So where the second half of the slices has the factors
/// of the first, two are packed as the parts of one complex slice, which FFTW transforms much
/// faster.
struct Tiling : FftLayout {
  Tiling(const Multiply& stage, const Grid& grid) : FftLayout(grid, stage.spectral) {
    const Axis slowest = stage.spectral.first == Axis::x ? Axis::y : Axis::x;
    is_paired = stage.spectral.first == stage.spectral.last && grid.has(Axis::y) &&
                grid[slowest].points % 2 == 0 && distinct_slices(stage, grid)[slowest] == 1;
    outer = count / inner;
    run = inner;
    if (is_paired) {
      (outer > 1 ? outer : run) /= 2;
      to_partner = run < inner ? run : outer * size * inner;
      mode_extents[stage.spectral.last] = modes = size;
    }
    // Strided slices are gathered at least a cache line at a time, and lines in tiles of 16 KiB.
    constexpr Index cells_in_a_cache_line = 8;
    constexpr Index cells_in_a_tile = 2048;
    width = std::min(run, std::max<Index>(1, cells_in_a_tile / size / cells_in_a_cache_line) *
                              cells_in_a_cache_line);
  }

  bool is_paired;
  Index outer;
  Index run;  ///< The neighbouring slices, or pairs, at one value of the outer index.
  Index to_partner = 0;
  Index width;
};

/// `Value` is complex if the slices are paired.
template <class Real, class Value>
class TileMultiplier final : public Multiplier<Real> {
 public:
  using Complex = std::complex<double>;
  using Pass = typename Multiplier<Real>::Pass;

  TileMultiplier(const Multiply& stage, const Grid& grid)
      : tiling_(stage, grid),
        factors_(stage, grid, tiling_.mode_extents),
        transform_(tiling_.shape, tiling_.width),
        workspaces_(for_each_thread(
            [&] {
              return Workspace{{tiling_.width * tiling_.size, tiling_.width * tiling_.modes},
                               AlignedArray<Complex>(tiling_.modes)};
            },
            threads_for_a_pass(grid))) {}

  void apply(Real* state, double time, const Pass& pass) override {
    factors_.update(time);
    const Index tiles_across = ceil_div(tiling_.run, tiling_.width);
    parallel_for(tiling_.outer * tiles_across, workspaces_, [&](Index item, Workspace& work) {
      const Index outer = item / tiles_across;
      const Index offset = item % tiles_across * tiling_.width;
      const Tile tile{.first_slice = outer * tiling_.inner + offset,
                      .width = std::min(tiling_.width, tiling_.run - offset),
                      .cells = state + outer * tiling_.size * tiling_.inner + offset};
      Value* const values = work.values.data();
      Complex* const spectrum = work.spectrum.data();

      gather(tile, values);
      transform_.forward(values, spectrum);
      multiply(tile, spectrum, pass.before);
      if constexpr (!is_paired) show(tile.first_slice, work, pass);
      multiply(tile, spectrum, pass.after);
      transform_.backward(spectrum, values);
      scatter(values, tile);
    });
  }

 private:
  static constexpr bool is_paired = !std::is_same_v<Value, double>;

  struct Workspace : SliceBuffers<Value> {
    AlignedArray<Complex> spectrum_copy;
  };

  /// `width` neighbouring slices, the first of which starts at `cells`.
  struct Tile {
    Index first_slice;
    Index width;
    Real* cells;
  };

  /// A slice over all momenta is contiguous, and so a tile by itself.
  void show(Index slice, Workspace& work, const Pass& pass) const {
    if (pass.see_spectrum) pass.see_spectrum(slice, work.spectrum.data());
    if (!pass.see_values) return;
    std::copy_n(work.spectrum.data(), tiling_.modes, work.spectrum_copy.data());
    transform_.backward(work.spectrum_copy.data(), work.values.data());
    pass.see_values(slice, work.values.data());
  }

  /// Calls visit(cell, its value in the buffer) over the tile, in the order of the state's memory.
  void for_each_cell(const Tile& tile, Value* values, auto visit) const {
    const Index size = tiling_.size;
    if (tiling_.inner == 1) {
      for (Index point = 0; point < size; ++point) visit(tile.cells + point, values[point]);
      return;
    }
    for (Index point = 0; point < size; ++point) {
      Real* const cells = tile.cells + point * tiling_.inner;
      for (Index slice = 0; slice < tile.width; ++slice)
        visit(cells + slice, values[slice * size + point]);
    }
  }

  /// Also divides by the size of a slice, which the transforms there and back multiply by.
  void gather(const Tile& tile, Value* values) const {
    const double scale = 1 / static_cast<double>(tiling_.size);
    const Index to_partner = tiling_.to_partner;
    for_each_cell(tile, values, [=](const Real* cell, Value& value) {
      if constexpr (is_paired) {
        value = {*cell * scale, cell[to_partner] * scale};
      } else {
        value = *cell * scale;
      }
    });
    std::fill(values + tile.width * tiling_.size, values + tiling_.width * tiling_.size, Value{});
  }

  void scatter(Value* values, const Tile& tile) const {
    const Index to_partner = tiling_.to_partner;
    for_each_cell(tile, values, [=](Real* cell, Value value) {
      *cell = static_cast<Real>(std::real(value));
      if constexpr (is_paired) cell[to_partner] = static_cast<Real>(value.imag());
    });
  }

  void multiply(const Tile& tile, Complex* spectrum, int times) const {
    const Index count = tiling_.modes;
    for (Index slice = 0; times > 0 && slice < tile.width; ++slice) {
      const auto* const factors = factors_.of_slice(tile.first_slice + slice);
      Complex* const modes = spectrum + slice * count;
      for (int repeat = 0; repeat < times; ++repeat) {
        for (Index mode = 0; mode < count; ++mode) {
          // Written out, as the operator's care for infinities keeps the loop from vectorising.
          const Complex a = modes[mode];
          Complex b = factors[mode];
          if constexpr (FactorTable<Real>::offset != 0) b += FactorTable<Real>::offset;
          modes[mode] = {a.real() * b.real() - a.imag() * b.imag(),
                         a.real() * b.imag() + a.imag() * b.real()};
        }
      }
    }
  }

  Tiling tiling_;
  FactorTable<Real> factors_;
  FftwTransform<Value> transform_;
  std::vector<Workspace> workspaces_;
};

}  // namespace

template <class Real>
std::unique_ptr<Multiplier<Real>> Multiplier<Real>::make(const Multiply& stage, const Grid& grid) {
  if (Tiling(stage, grid).is_paired)
    return std::make_unique<TileMultiplier<Real, std::complex<double>>>(stage, grid);
  return std::make_unique<TileMultiplier<Real, double>>(stage, grid);
}

template class Multiplier<double>;
template class Multiplier<float>;

double multiplier_bytes(const Multiply& stage, const Grid& grid, Precision precision) {
  const Tiling tiling(stage, grid);
  const Index factors = volume(distinct_slices(stage, grid)) * tiling.modes;
  const Index workspaces = (2 * tiling.width + 1) * tiling.modes * omp_get_max_threads();
  return static_cast<double>(factors) * static_cast<double>(complex_bytes(precision)) +
         static_cast<double>(workspaces * sizeof(std::complex<double>) +
                             tiling.count * sizeof(std::uint32_t));
}

}  // namespace wigner::cpu
