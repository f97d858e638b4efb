#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>

#include "core/stored_cells.hpp"

namespace wigner {

/// Equal buffers in which the pieces of a snapshot wait for the disk. They are kept for the next
/// snapshot, since pinning memory takes far longer than copying into it.
class PiecePool {
 public:
  explicit PiecePool(std::size_t piece_bytes) : piece_bytes_(piece_bytes) {}

  /// A free buffer, or a new one from `cells` while there are fewer than `most`; else it waits.
  /// Any thread may let go of it, which frees it for the next call. The pool must outlive it.
  std::shared_ptr<void> take(StoredCells& cells, std::size_t most) {
    std::unique_lock lock(mutex_);
    if (free_.empty() && buffers_.size() < most && can_grow_) {
      lock.unlock();
      grow(cells);
      lock.lock();
    }
    freed_.wait(lock, [&] { return !free_.empty(); });
    void* const buffer = free_.back();
    free_.pop_back();
    lock.unlock();
    return {buffer, [this](void* used) { give_back(used); }};
  }

 private:
  void grow(StoredCells& cells) {
    try {
      give_back(buffers_.emplace_back(cells.allocate_on_host(piece_bytes_)).get());
    } catch (const std::exception&) {
      // Some systems cap pinned memory. With fewer buffers the steps only wait longer.
      if (buffers_.empty()) throw;
      can_grow_ = false;
    }
  }
  void give_back(void* buffer) {
    const std::lock_guard lock(mutex_);
    free_.push_back(buffer);
    freed_.notify_one();
  }

  bool can_grow_ = true;
  std::size_t piece_bytes_;
  std::vector<HostMemory> buffers_;

  std::mutex mutex_;
  std::condition_variable freed_;
  std::vector<void*> free_;
};

}  // namespace wigner
