#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <thread>

#include "support/stopwatch.hpp"

namespace wigner {

/// Keeps other runs out of a directory, on other hosts too.
///
/// It is an fcntl lock on a file. Some file systems have none, or hold them within one node only.
/// So the file also names its owner, who raises a count in it each second. One that a kill has left
/// is taken over: at once on the owner's host, and elsewhere once its count is seen to stand still.
class DirectoryLock {
 public:
  /// Throws an InputError if another process holds it.
  explicit DirectoryLock(const std::filesystem::path& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

  /// False once the file is gone or has another owner, as when this process has been suspended.
  [[nodiscard]] bool is_held() const;

 private:
  [[nodiscard]] bool try_to_take();
  void require_abandoned() const;
  [[noreturn]] void refuse() const;
  void write_count(long count) const;
  [[nodiscard]] bool has_another_owner() const;
  void keep_counting(const std::stop_token& stop);

  std::filesystem::path path_;
  std::string owner_;
  int descriptor_ = -1;
  Stopwatch stopwatch_;
  std::atomic<double> seconds_at_last_count_ = 0;  ///< At which it was still the owner.
  std::jthread counter_;
};

}  // namespace wigner
