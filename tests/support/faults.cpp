// A library for LD_PRELOAD, which makes the program meet a fault at an exact place.
//   KILL_AT_CHANGE=N     SIGKILL comes just before the Nth renaming or removal of a file.
//   DISK_FULL_AT_BYTE=N  Once HDF5 and the copying of files have written this much, they fail.
//   WITHOUT_LOCKS=1      The file system has neither locks nor hard links.
//   WITHOUT_LIBRARY=NAME No shared library with NAME in its path can be loaded.

#include <dlfcn.h>
#include <sys/types.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

namespace {

long setting(const char* name) {
  const char* const text = std::getenv(name);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

template <class Result, class... Arguments>
Result call_real(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(::dlsym(RTLD_NEXT, name))(arguments...);
}

int fail_with(int error) {
  errno = error;
  return -1;
}

void count_change() {
  static std::atomic<long> changes = 0;
  if (++changes == setting("KILL_AT_CHANGE")) std::raise(SIGKILL);
}

bool disk_takes(std::size_t bytes) {
  static std::atomic<std::size_t> written = 0;
  const auto limit = static_cast<std::size_t>(setting("DISK_FULL_AT_BYTE"));
  return limit == 0 || (written += bytes) <= limit;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" {

int rename(const char* from, const char* to) noexcept {
  count_change();
  return call_real<int>("rename", from, to);
}

int remove(const char* path) noexcept {
  count_change();
  return call_real<int>("remove", path);
}

ssize_t pwrite(int file, const void* bytes, std::size_t count, off_t offset) {
  return disk_takes(count) ? call_real<ssize_t>("pwrite", file, bytes, count, offset)
                           : fail_with(ENOSPC);
}

ssize_t pwrite64(int file, const void* bytes, std::size_t count, off_t offset) {
  return pwrite(file, bytes, count, offset);
}

ssize_t sendfile(int to, int from, off_t* offset, std::size_t count) {
  return disk_takes(count) ? call_real<ssize_t>("sendfile", to, from, offset, count)
                           : fail_with(ENOSPC);
}

int flock(int file, int operation) {
  return setting("WITHOUT_LOCKS") == 0 ? call_real<int>("flock", file, operation)
                                       : fail_with(ENOSYS);
}

int link(const char* from, const char* to) noexcept {
  return setting("WITHOUT_LOCKS") == 0 ? call_real<int>("link", from, to) : fail_with(EPERM);
}

void* dlopen(const char* path, int mode) noexcept {
  const char* const hidden = std::getenv("WITHOUT_LIBRARY");
  const bool is_hidden =
      hidden != nullptr && path != nullptr && std::strstr(path, hidden) != nullptr;
  return call_real<void*>("dlopen", is_hidden ? "libhidden.so" : path, mode);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
