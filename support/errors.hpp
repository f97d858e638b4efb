#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace wigner {

/// Bad input, found before anything was written. The message gives the cause and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad input that one config key is to blame for. The caller adds the file and the line.
class KeyError : public InputError {
 public:
  KeyError(std::string key, const std::string& message)
      : InputError(message), key_(std::move(key)) {}

  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string key_;
};

/// A failure while running: of the state, the GPU or the disk.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A GPU that other processes have taken.
class BusyGpu : public RunError {
 public:
  using RunError::RunError;
};

/// Work that was stopped on request, where there is nothing to keep.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class ExitStatus : std::uint8_t { done = 0, failed = 1, bad_input = 2, stopped = 75 };

/// The reason why a propagator or a device cannot be used, as a clause.
struct Refusal {
  std::string reason;
};

}  // namespace wigner
