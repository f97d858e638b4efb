#pragma once

#include <algorithm>
#include <mutex>

namespace wigner {

/// When a growing file may be copied again, for that to take a small share of the time. Times are
/// seconds since the start. One thread may note the copies while another asks.
class PublishingClock {
 public:
  void note_queued() {
    const std::lock_guard lock(mutex_);
    ++queued_;
  }

  void note_copied(double bytes, double start, double end) {
    const std::lock_guard lock(mutex_);
    --queued_;
    bytes_ = bytes;
    seconds_ = end - start;
    end_ = end;
  }

  /// Whether the time since the last copy pays for one of this size. For a file that grows
  /// faster than that share of the disk's speed, it never does.
  [[nodiscard]] bool is_due(double bytes, double now) const {
    const std::lock_guard lock(mutex_);
    const double growth = (bytes + fixed_bytes) / (bytes_ + fixed_bytes);
    return queued_ == 0 && bytes > bytes_ &&
           now - end_ >= std::max(fewest_seconds, growth * seconds_ / share);
  }

 private:
  static constexpr double share = 0.012;  ///< For each of the series and the frames.
  static constexpr double fewest_seconds = 1;
  static constexpr double fixed_bytes = 1 << 22;  ///< Opening and flushing cost about as much.

  mutable std::mutex mutex_;
  int queued_ = 0;
  double bytes_ = 0;
  double seconds_ = 0;
  double end_ = 0;
};

}  // namespace wigner
