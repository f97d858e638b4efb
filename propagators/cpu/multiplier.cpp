#include "propagators/cpu/multiplier.hpp"

#include <algorithm>

#include "core/parallel.hpp"

namespace wigner::cpu {
namespace {

/// Strided sheets are gathered at least a cache line at a time, and lines in tiles of 16 KiB.
Index tile_width(const Sheets& sheets) {
  constexpr Index cells_in_a_cache_line = 8;
  constexpr Index cells_in_a_tile = 2048;
  const Index lines = std::max<Index>(1, cells_in_a_tile / sheets.size / cells_in_a_cache_line);
  return std::min(sheets.inner, lines * cells_in_a_cache_line);
}

}  // namespace

Multiplier::Multiplier(const Multiply& stage, const Grid& grid)
    : sheets_(grid, stage.spectral),
      tile_width_(tile_width(sheets_)),
      factors_(stage, grid),
      transform_(sheets_.shape, tile_width_),
      workspaces_(for_each_thread([&] {
        return Workspace{.values = AlignedArray<Real>(tile_width_ * sheets_.size),
                         .spectrum = AlignedArray<Complex>(tile_width_ * sheets_.modes),
                         .spectrum_copy = AlignedArray<Complex>(tile_width_ * sheets_.modes)};
      })) {}

double Multiplier::bytes(const Multiply& stage, const Grid& grid) {
  const Sheets sheets(grid, stage.spectral);
  const std::size_t workspace =
      tile_width(sheets) * (sheets.size * sizeof(Real) + 2 * sheets.modes * sizeof(Complex));
  return FactorTable::bytes(stage, grid) + static_cast<double>(workspace) * omp_get_max_threads();
}

void Multiplier::apply(Real* state, double time, const Pass& pass) {
  factors_.update(time);
  const Index inner = sheets_.inner;
  const Index tiles_across = (inner + tile_width_ - 1) / tile_width_;
  parallel_for(sheets_.count / inner * tiles_across, workspaces_, [&](Index item, Workspace& work) {
    const Index outer = item / tiles_across;
    const Index offset = item % tiles_across * tile_width_;
    const Tile tile{.first_sheet = outer * inner + offset,
                    .width = std::min(tile_width_, inner - offset),
                    .cells = state + outer * sheets_.size * inner + offset};
    Real* const values = work.values.data();
    Complex* const spectrum = work.spectrum.data();

    gather(tile, values);
    transform_.forward(values, spectrum);
    multiply(tile, spectrum, pass.before);
    if (pass.inspect) {
      std::copy_n(spectrum, tile_width_ * sheets_.modes, work.spectrum_copy.data());
      transform_.backward(work.spectrum_copy.data(), values);
      for (Index sheet = 0; sheet < tile.width; ++sheet) {
        pass.inspect(tile.first_sheet + sheet, values + sheet * sheets_.size);
      }
    }
    multiply(tile, spectrum, pass.after);
    transform_.backward(spectrum, values);
    scatter(values, tile);
  });
}

/// Also divides by the size of a sheet, which the transforms there and back multiply by.
void Multiplier::gather(const Tile& tile, Real* values) const {
  const Index size = sheets_.size;
  const Real scale = 1 / static_cast<Real>(size);
  if (sheets_.inner == 1) {
    std::transform(tile.cells, tile.cells + size, values, [=](Real w) { return w * scale; });
    return;
  }
  for (Index point = 0; point < size; ++point) {
    const Real* const cells = tile.cells + point * sheets_.inner;
    for (Index sheet = 0; sheet < tile.width; ++sheet) {
      values[sheet * size + point] = cells[sheet] * scale;
    }
  }
  std::fill(values + tile.width * size, values + tile_width_ * size, 0);
}

void Multiplier::scatter(const Real* values, const Tile& tile) const {
  const Index size = sheets_.size;
  if (sheets_.inner == 1) {
    std::copy_n(values, size, tile.cells);
    return;
  }
  for (Index point = 0; point < size; ++point) {
    Real* const cells = tile.cells + point * sheets_.inner;
    for (Index sheet = 0; sheet < tile.width; ++sheet) cells[sheet] = values[sheet * size + point];
  }
}

void Multiplier::multiply(const Tile& tile, Complex* spectrum, int times) const {
  for (Index sheet = 0; times > 0 && sheet < tile.width; ++sheet) {
    const Complex* const factors = factors_.of_sheet(tile.first_sheet + sheet);
    Complex* const modes = spectrum + sheet * sheets_.modes;
    for (int repeat = 0; repeat < times; ++repeat) {
      for (Index mode = 0; mode < sheets_.modes; ++mode) {
        // Written out, as the operator's care for infinities keeps the loop from vectorising.
        const Complex a = modes[mode];
        const Complex b = factors[mode];
        modes[mode] = {a.real() * b.real() - a.imag() * b.imag(),
                       a.real() * b.imag() + a.imag() * b.real()};
      }
    }
  }
}

}  // namespace wigner::cpu
