#pragma once

#include <cstring>
#include <functional>

#include "support/processes.hpp"

namespace wigner::gpu {

/// As `Processes::all_to_all`, but with the own entry, and as work of a CopyQueue.
using AllToAll = std::function<void(std::span<const Bytes> sent, std::span<const Bytes> received)>;

/// Copies that run in order, beside the kernels of a device. This one is for main memory, and does
/// each at once.
class CopyQueue {
 public:
  /// Runs of bytes whose starts lie `pitch` apart.
  struct Rows {
    std::byte* first;
    std::size_t pitch = 0;
  };

  virtual ~CopyQueue() = default;

  /// Later copies wait for the kernels so far.
  virtual void follow_kernels() {}
  /// Later kernels wait for the copies so far.
  virtual void precede_kernels() {}
  virtual void synchronize() {}

  /// Either may be in main memory.
  virtual void copy(Rows to, Rows from, std::size_t bytes, std::size_t rows) {
    for (std::size_t row = 0; row < rows; ++row)
      std::memcpy(to.first + row * to.pitch, from.first + row * from.pitch, bytes);
  }

  /// For all processes at once. Null unless each has NCCL, and a card of its own.
  virtual AllToAll connect_by_nccl(Processes& /*processes*/) { return nullptr; }
};

}  // namespace wigner::gpu
