#include "outputs/directory_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/errors.hpp"
#include "outputs/results_directory.hpp"

namespace wigner {

// NFS locks only files, and only those that are open for writing.
DirectoryLock::DirectoryLock(const std::filesystem::path& directory)
    : path_(directory / ".wigner_sim.lock") {
  constexpr mode_t for_anyone = 0666;
  while (true) {
    descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, for_anyone);
    if (descriptor_ < 0) refuse_directory(directory, std::generic_category().message(errno));
    holds_ = ::flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
    if (!holds_ && errno == EWOULDBLOCK) {
      ::close(descriptor_);
      throw InputError(
          fmt::format("another run is writing to {}; wait for it to end, or choose another "
                      "directory with --output",
                      directory.string()));
    }
    // The run before may have removed the file between the two calls above.
    if (!holds_ || still_has_its_name()) return;
    ::close(descriptor_);
  }
}

DirectoryLock::~DirectoryLock() {
  ::unlink(path_.c_str());
  ::close(descriptor_);
}

bool DirectoryLock::still_has_its_name() const {
  struct stat held{};
  struct stat named{};
  return ::fstat(descriptor_, &held) == 0 && ::stat(path_.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace wigner
