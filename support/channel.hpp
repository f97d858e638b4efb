#pragma once

#include <optional>
#include <string>
#include <vector>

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

}  // namespace wigner
