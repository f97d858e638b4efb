#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "core/stored_cells.hpp"

namespace wigner {

/// Equal buffers in which the pieces of a snapshot wait for the disk. They are kept for the next
/// snapshot, since pinning memory takes far longer than copying into it.
class PiecePool {
 public:
  explicit PiecePool(std::size_t piece_bytes) : piece_bytes_(piece_bytes) {}

  /// A free buffer, or a new one from `cells` while there are fewer than `most`; else it waits.
  /// Any thread may let go of it, which frees it for the next call. The pool must outlive it.
  std::shared_ptr<void> take(StoredCells& cells, std::size_t most);

 private:
  void grow(StoredCells& cells);
  void give_back(void* buffer);

  bool can_grow_ = true;
  std::size_t piece_bytes_;
  std::vector<HostMemory> buffers_;

  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<void*> free_;
};

}  // namespace wigner
