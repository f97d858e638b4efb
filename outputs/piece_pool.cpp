#include "outputs/piece_pool.hpp"

namespace wigner {

std::shared_ptr<void> PiecePool::take(StoredCells& cells, std::size_t most) {
  const auto give_back = [this](void* buffer) {
    const std::lock_guard lock(mutex_);
    free_.push_back(buffer);
    freed_.notify_one();
  };
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return !free_.empty() || buffers_.size() < most; });
  void* buffer = nullptr;
  if (!free_.empty()) {
    buffer = free_.back();
    free_.pop_back();
  }
  lock.unlock();
  if (buffer == nullptr) buffer = buffers_.emplace_back(cells.allocate_on_host(piece_bytes_)).get();
  return {buffer, give_back};
}

}  // namespace wigner
