#pragma once

#include <functional>
#include <memory>

#include "core/grid.hpp"
#include "core/precision.hpp"

namespace wigner {

using HostMemory = std::unique_ptr<void, std::function<void(void*)>>;

/// A state as the outputs see it: cells that can be copied out quickly, and turned into W later.
class StoredCells {
 public:
  virtual ~StoredCells() = default;

  [[nodiscard]] virtual Precision precision() const = 0;

  /// W over what a cell holds.
  [[nodiscard]] virtual double unit() const = 0;

  /// The kind of main memory into which `copy_out` is fastest.
  virtual HostMemory allocate_on_host(std::size_t bytes) = 0;

  virtual void copy_out(Index first_cell, Index count, void* destination) = 0;
};

/// W on a grid of its own, in a file, an array or another state.
class StateSource {
 public:
  virtual ~StateSource() = default;

  [[nodiscard]] virtual const Grid& grid() const = 0;
  /// Empty if it does not say.
  [[nodiscard]] virtual std::optional<double> hbar() const { return std::nullopt; }
  /// All the cells at one point of x, in the order of a state.
  virtual void read_slab(Index x, std::span<double> values) = 0;
};

/// Whether W stays well within the range of a float, given the unit of its cells.
inline bool floats_hold(double unit) { return unit >= 0x1p-60 && unit <= 0x1p60; }

/// W from cells of single precision.
inline void widen(const float* cells, double unit, std::span<double> values) {
  for (double& value : values) value = unit * *cells++;
}

}  // namespace wigner
