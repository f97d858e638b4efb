#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "support/errors.hpp"

namespace wigner {

using Message = std::vector<std::string>;

/// One end of a socket between two processes of this program. It owns the descriptor.
class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// If the other end is gone, the next `receive` shows that.
  void send(const Message& message) const;

  /// Waits for a message. Empty once the other end is gone.
  [[nodiscard]] std::optional<Message> receive() const;

  /// The other end receives no more.
  void hang_up() const;

 private:
  int descriptor_;
};

/// This program once more, with one argument, and a channel as its standard input. It starts with
/// all signals blocked, so that none comes before it is ready.
class Subprocess {
 public:
  /// It runs on these CPUs, or with none on those of the calling thread. Throws a RunError.
  Subprocess(const std::string& argument, const std::vector<int>& cpus);
  /// A thread in its place, for work that needs this very process. It shares the signals of that.
  explicit Subprocess(const std::function<ExitStatus(const Channel&)>& work);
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
  ExitStatus status_of_thread_ = ExitStatus::failed;
  std::thread thread_;
  Channel channel_;
  std::optional<int> status_;
};

inline constexpr int killed_by_signal = 128;

}  // namespace wigner
