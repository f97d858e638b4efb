#pragma once

#include <sys/types.h>

#include "support/channel.hpp"

namespace wigner {

/// This program once more, with one argument, and a channel as its standard input. It starts with
/// all signals blocked, so that none comes before it is ready.
class Subprocess {
 public:
  /// It runs on these CPUs, or with none on those of the calling thread. Throws a RunError.
  Subprocess(const std::string& argument, const std::vector<int>& cpus);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();  ///< Asks it to stop, and waits for that.

  [[nodiscard]] const Channel& channel() const { return channel_; }
  void signal(int number) const;

  /// Hangs up, and gives its exit status as a shell does: 128 more than a signal that killed it.
  int wait();

  /// For the subprocess itself, once it has its handlers. From then on it dies with its parent.
  static void begin();

 private:
  pid_t id_ = 0;
  Channel channel_;
  std::optional<int> status_;
};

inline constexpr int killed_by_signal = 128;

}  // namespace wigner
