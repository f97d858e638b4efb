// A library for LD_PRELOAD, which makes the program meet a fault at an exact place.
//   KILL_AT_CHANGE=N     SIGKILL comes just before the Nth renaming or removal of a file.
//   DISK_FULL_AT_BYTE=N  Once HDF5 and the copying of files have written this much, they fail.
//   WITHOUT_LOCKS=1      The file system has neither locks nor hard links.
//   LOCAL_LOCKS=1        Every lock is granted, as on a node that sees none of the others.
//   WITHOUT_COPYING=1    The file system refuses fchmod, and fails in sendfile.
//   SYSTEM_FILES=DIR     A file under /proc or /sys is read from DIR, if it is there.
//   WITHOUT_LIBRARY=NAME No shared library with NAME in its path can be loaded.
//   LARGEST_ARRAY=N      FFTW has no memory for an array of more bytes.

#include <dlfcn.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string>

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

bool is_hdf5(int file) {
  std::error_code unknown;
  const auto path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file), unknown);
  return path.filename().string().find(".h5") != std::string::npos;
}

/// What a call for a lock returns, unless it is to be a real one.
std::optional<int> feigned_lock() {
  if (setting("WITHOUT_LOCKS") != 0) return fail_with(ENOLCK);
  return setting("LOCAL_LOCKS") != 0 ? std::optional(0) : std::nullopt;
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
  return !is_hdf5(file) || disk_takes(count)
             ? call_real<ssize_t>("pwrite", file, bytes, count, offset)
             : fail_with(ENOSPC);
}

ssize_t pwrite64(int file, const void* bytes, std::size_t count, off_t offset) {
  return pwrite(file, bytes, count, offset);
}

ssize_t writev(int file, const iovec* parts, int count) {
  return !is_hdf5(file) || disk_takes(parts[count - 1].iov_len)
             ? call_real<ssize_t>("writev", file, parts, count)
             : fail_with(ENOSPC);
}

ssize_t sendfile(int to, int from, off_t* offset, std::size_t count) {
  return setting("WITHOUT_COPYING") == 0 ? call_real<ssize_t>("sendfile", to, from, offset, count)
                                         : fail_with(EIO);
}

int fchmod(int file, mode_t mode) noexcept {
  return setting("WITHOUT_COPYING") == 0 ? call_real<int>("fchmod", file, mode) : fail_with(EPERM);
}

int flock(int file, int operation) noexcept {
  const std::optional<int> feigned = feigned_lock();
  return feigned ? *feigned : call_real<int>("flock", file, operation);
}

int fcntl(int file, int command, ...) {
  std::va_list rest;
  va_start(rest, command);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  constexpr int set_lock = 37;  // F_OFD_SETLK, whose header has a struct that flock would hide.
  const std::optional<int> feigned = command == set_lock ? feigned_lock() : std::nullopt;
  return feigned ? *feigned : call_real<int>("fcntl", file, command, argument);
}

std::FILE* fopen64(const char* path, const char* mode) {
  const char* const folder = std::getenv("SYSTEM_FILES");
  const std::string instead = std::string(folder == nullptr ? "" : folder) + path;
  return call_real<std::FILE*>("fopen64",
                               ::access(instead.c_str(), F_OK) == 0 ? instead.c_str() : path, mode);
}

int link(const char* from, const char* to) noexcept {
  return setting("WITHOUT_LOCKS") == 0 ? call_real<int>("link", from, to) : fail_with(EPERM);
}

void* fftw_malloc(std::size_t bytes) {
  const auto limit = static_cast<std::size_t>(setting("LARGEST_ARRAY"));
  return limit != 0 && bytes > limit ? nullptr : call_real<void*>("fftw_malloc", bytes);
}

void* dlopen(const char* path, int mode) noexcept {
  const char* const hidden = std::getenv("WITHOUT_LIBRARY");
  const bool is_hidden =
      hidden != nullptr && path != nullptr && std::strstr(path, hidden) != nullptr;
  return call_real<void*>("dlopen", is_hidden ? "libhidden.so" : path, mode);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
