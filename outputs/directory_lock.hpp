#pragma once

#include <filesystem>

namespace wigner {

/// Keeps other runs out of a directory, on other hosts too. The system lets go of it when the
/// process ends, however that happens, so a lock file that is left behind blocks nothing.
class DirectoryLock {
 public:
  /// Throws an InputError if another process holds it.
  explicit DirectoryLock(const std::filesystem::path& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

  /// False on a file system that has no locks.
  [[nodiscard]] bool holds() const { return holds_; }

 private:
  [[nodiscard]] bool still_has_its_name() const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  bool holds_ = false;
};

}  // namespace wigner
