// A message is the number of its parts, and then the size and the bytes of each.

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "support/subprocess.hpp"

namespace wigner {
namespace {

void append_size(std::string& bytes, std::size_t size) {
  bytes.append(reinterpret_cast<const char*>(&size), sizeof size);
}

/// Calls `move` with what is left, until all bytes have gone. False if the other end is gone first.
bool transfer(char* bytes, std::size_t count, auto move) {
  while (count > 0) {
    const ssize_t moved = move(bytes, count);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return false;
    bytes += moved;
    count -= moved;
  }
  return true;
}

}  // namespace

Channel::~Channel() { ::close(descriptor_); }

void Channel::send(const Message& message) const {
  std::string bytes;
  append_size(bytes, message.size());
  for (const std::string& part : message) {
    append_size(bytes, part.size());
    bytes += part;
  }
  transfer(bytes.data(), bytes.size(), [&](const char* next, std::size_t count) {
    return ::send(descriptor_, next, count, MSG_NOSIGNAL);
  });
}

std::optional<Message> Channel::receive() const {
  const auto read = [&](void* bytes, std::size_t size) {
    return transfer(static_cast<char*>(bytes), size, [&](char* next, std::size_t count) {
      return ::recv(descriptor_, next, count, 0);
    });
  };
  std::size_t size = 0;
  if (!read(&size, sizeof size)) return std::nullopt;
  Message message(size);
  for (std::string& part : message) {
    if (!read(&size, sizeof size)) return std::nullopt;
    part.resize(size);
    if (!read(part.data(), size)) return std::nullopt;
  }
  return message;
}

void Channel::hang_up() const { ::shutdown(descriptor_, SHUT_WR); }

}  // namespace wigner
