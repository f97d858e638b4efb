#include "outputs/directory_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <condition_variable>
#include <fstream>
#include <iterator>
#include <mutex>
#include <sstream>
#include <vector>

#include "outputs/results_directory.hpp"
#include "support/processes.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto time_between_counts = 1s;
constexpr double seconds_to_watch = 10;

/// An older file is not watched. The clocks of a cluster differ by far less.
constexpr auto longest_pause = 10min;

/// It opens the file anew, which makes NFS fetch it from the server.
std::string text_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

/// The boot of this kernel and the namespace, within which a process id has one meaning.
std::string this_host() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code unknown;
  return fmt::format("{}/{}", boot, fs::read_symlink("/proc/self/ns/pid", unknown).string());
}

/// "HOST ID START", which no later process shares. START is empty for one that has ended.
std::string name_of_process(pid_t id) {
  const std::string status = text_of(fmt::format("/proc/{}/stat", id));
  std::istringstream after_name(status.substr(status.rfind(')') + 1));
  const std::vector<std::string> fields(std::istream_iterator<std::string>(after_name), {});
  constexpr std::size_t start_time = 19;  // Field 22 of proc_pid_stat(5).
  const bool lives = fields.size() > start_time && fields.front() != "Z";
  return fmt::format("{} {} {}\n", this_host(), id, lives ? fields[start_time] : "");
}

bool is_known_to_have_ended(const std::string& record) {
  std::string host;
  pid_t id = 0;
  return std::istringstream(record) >> host >> id && host == this_host() &&
         !record.starts_with(name_of_process(id));
}

/// An open file description's lock, as GPFS holds those of flock within a node only.
bool is_locked_by_another(int descriptor) {
  struct flock whole{};
  whole.l_type = F_WRLCK;
  whole.l_whence = SEEK_SET;
  return ::fcntl(descriptor, F_OFD_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES);
}

}  // namespace

DirectoryLock::DirectoryLock(const fs::path& directory)
    : path_(directory / ".wigner_sim.lock"), owner_(name_of_process(::getpid())) {
  while (!try_to_take()) continue;
  write_count(0);
  counter_ = std::jthread([this](const std::stop_token& stop) { keep_counting(stop); });
}

DirectoryLock::~DirectoryLock() {
  counter_.request_stop();
  counter_.join();
  if (!has_another_owner()) ::unlink(path_.c_str());
  ::close(descriptor_);
}

/// Nobody takes over within `seconds_to_watch` of a count, so mostly this reads no file.
bool DirectoryLock::is_held() const {
  return stopwatch_.seconds() - seconds_at_last_count_ < seconds_to_watch / 2 ||
         !has_another_owner();
}

/// Only the process that creates the file owns it. One that was left behind is removed first.
bool DirectoryLock::try_to_take() {
  constexpr mode_t for_anyone = 0666;
  descriptor_ = ::open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, for_anyone);
  if (descriptor_ >= 0) {
    if (!is_locked_by_another(descriptor_)) return true;
    ::close(descriptor_);
    refuse();
  }
  if (errno == EEXIST) descriptor_ = ::open(path_.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor_ < 0) {
    const int error = errno;
    if (error == ENOENT && fs::exists(path_.parent_path())) return false;
    refuse_directory(path_.parent_path(), std::generic_category().message(error));
  }
  try {
    if (is_locked_by_another(descriptor_)) refuse();
    require_abandoned();
    fs::remove(path_);
  } catch (const std::exception&) {
    ::close(descriptor_);
    throw;
  }
  ::close(descriptor_);
  return false;
}

void DirectoryLock::require_abandoned() const {
  const std::string record = text_of(path_);
  if (is_known_to_have_ended(record)) return;
  std::error_code gone;
  const fs::file_time_type written = fs::last_write_time(path_, gone);
  if (gone) refuse();
  if (fs::file_time_type::clock::now() - written > longest_pause) return;
  for (const Stopwatch watching; watching.seconds() < seconds_to_watch;) {
    std::this_thread::sleep_for(100ms);
    if (text_of(path_) != record) refuse();
  }
}

void DirectoryLock::refuse() const {
  throw InputError(
      fmt::format("another run is writing to {}; wait for it to end, or choose another directory "
                  "with --output{}",
                  path_.parent_path().string(), advice_on_joining()));
}

/// A disk that fails here fails the results too, and that is the error to report.
void DirectoryLock::write_count(long count) const {
  const std::string record = fmt::format("{}{}\n", owner_, count);
  if (::pwrite(descriptor_, record.data(), record.size(), 0) > 0 && count > 0) {
    ::fdatasync(descriptor_);
  }
}

/// By its text, as some file systems have no lasting inode numbers.
bool DirectoryLock::has_another_owner() const {
  const std::string record = text_of(path_);
  std::error_code unknown;
  if (record.empty()) return !fs::exists(path_, unknown) && !unknown;
  return !record.starts_with(owner_);
}

void DirectoryLock::keep_counting(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock guard(mutex);
  std::condition_variable_any timer;
  for (long count = 1;; ++count) {
    if (timer.wait_for(guard, stop, time_between_counts, [&] { return stop.stop_requested(); }))
      return;
    const double now = stopwatch_.seconds();
    write_count(count);
    if (has_another_owner()) return;
    seconds_at_last_count_ = now;
  }
}

}  // namespace wigner
