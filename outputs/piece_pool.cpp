#include "outputs/piece_pool.hpp"

#include <exception>

namespace wigner {

std::shared_ptr<void> PiecePool::take(StoredCells& cells, std::size_t most) {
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

void PiecePool::grow(StoredCells& cells) {
  try {
    give_back(buffers_.emplace_back(cells.allocate_on_host(piece_bytes_)).get());
  } catch (const std::exception&) {
    // Some systems cap the memory that can be pinned. With fewer buffers the steps only wait
    // longer.
    if (buffers_.empty()) throw;
    can_grow_ = false;
  }
}

void PiecePool::give_back(void* buffer) {
  const std::lock_guard lock(mutex_);
  free_.push_back(buffer);
  freed_.notify_one();
}

}  // namespace wigner
