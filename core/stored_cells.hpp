#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include "core/grid.hpp"
#include "core/precision.hpp"

namespace wigner {

using HostMemory = std::unique_ptr<void, std::function<void(void*)>>;

/// A state as the outputs see it: cells that can be copied out quickly, and turned into W later.
class StoredCells {
 public:
  StoredCells() = default;
  StoredCells(const StoredCells&) = delete;
  StoredCells& operator=(const StoredCells&) = delete;
  virtual ~StoredCells() = default;

  [[nodiscard]] virtual Precision precision() const = 0;

  /// W over what a cell holds.
  [[nodiscard]] virtual double unit() const = 0;

  /// The kind of main memory into which `copy_out` is fastest.
  virtual HostMemory allocate_on_host(std::size_t bytes) = 0;

  virtual void copy_out(Index first_cell, Index count, void* destination) = 0;
};

/// W from cells of single precision.
inline void widen(const float* cells, double unit, std::span<double> values) {
  for (double& value : values) value = unit * *cells++;
}

}  // namespace wigner
