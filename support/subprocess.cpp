#include "support/subprocess.hpp"

#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "support/errors.hpp"

namespace wigner {
namespace {

[[noreturn]] void fail(int error) {
  throw RunError("cannot start a worker: " + std::generic_category().message(error));
}

/// Moves the calling thread to these CPUs for a while, as a new process inherits them from it.
class OnCpus {
 public:
  explicit OnCpus(const std::vector<int>& cpus) : has_moved_(!cpus.empty()) {
    if (!has_moved_) return;
    Set wanted{};
    for (const int cpu : cpus) CPU_SET_S(cpu, sizeof wanted, wanted.data());
    if (::sched_getaffinity(0, sizeof before_, before_.data()) != 0 ||
        ::sched_setaffinity(0, sizeof wanted, wanted.data()) != 0) {
      fail(errno);
    }
  }
  OnCpus(const OnCpus&) = delete;
  OnCpus& operator=(const OnCpus&) = delete;
  ~OnCpus() {
    if (has_moved_) ::sched_setaffinity(0, sizeof before_, before_.data());
  }

 private:
  using Set = std::array<cpu_set_t, 8>;  ///< Linux has at most 8192 CPUs.

  bool has_moved_;
  Set before_{};
};

/// A list of places would name CPUs that the new process does not have.
std::vector<char*> environment_without_places() {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("OMP_PLACES=") && !text.starts_with("GOMP_CPU_AFFINITY="))
      kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

std::array<int, 2> connected_sockets() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(errno);
  return ends;
}

/// Returns our end of the channel.
int start_thread(const std::function<ExitStatus(const Channel&)>& work, std::thread& thread,
                 ExitStatus& status) {
  const auto [ours, theirs] = connected_sockets();
  thread = std::thread([work, &status, descriptor = theirs] {
    const Channel channel(descriptor);
    status = work(channel);
  });
  return ours;
}

/// Likewise.
int spawn(std::string argument, const std::vector<int>& cpus, pid_t& id) {
  const OnCpus moved(cpus);
  const std::array<int, 2> ends = connected_sockets();
  const Channel their_end(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t all;
  ::sigfillset(&all);
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  // This path leads to the same program even if a build has replaced the file meanwhile.
  const std::array<char*, 3> arguments{program_invocation_name, argument.data(), nullptr};
  int error = ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  if (error == 0)
    error = ::posix_spawn(&id, "/proc/self/exe", &actions, &attributes, arguments.data(),
                          environment_without_places().data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return ends[0];
  ::close(ends[0]);
  fail(error);
}

}  // namespace

Subprocess::Subprocess(const std::string& argument, const std::vector<int>& cpus)
    : channel_(spawn(argument, cpus, id_)) {}

Subprocess::Subprocess(const std::function<ExitStatus(const Channel&)>& work)
    : channel_(start_thread(work, thread_, status_of_thread_)) {}

Subprocess::~Subprocess() {
  signal(SIGTERM);
  wait();
}

void Subprocess::signal(int number) const {
  if (!status_ && id_ != 0) ::kill(id_, number);
}

int Subprocess::wait() {
  if (status_) return *status_;
  channel_.hang_up();
  while (channel_.receive()) continue;  // It must never wait for room to write.
  if (thread_.joinable()) {
    thread_.join();
    return status_.emplace(static_cast<int>(status_of_thread_));
  }
  int status = 0;
  while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  return status_.emplace(WIFSIGNALED(status) ? killed_by_signal + WTERMSIG(status)
                                             : WEXITSTATUS(status));
}

void Subprocess::begin() {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::prctl(PR_SET_NAME, program_invocation_short_name);  // Or top would call it "exe".
  sigset_t none;
  ::sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace wigner
