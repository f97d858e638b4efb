#include "core/child_process.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

namespace wigner {
namespace {

bool& is_child() {
  static bool value = false;
  return value;
}

[[noreturn]] void be_child(const std::function<std::string()>& work, int pipe) {
  is_child() = true;
  // Seconds of the processor, which a slow disk does not use up.
  constexpr rlimit time{2, 2};
  constexpr rlimit no_core_file{0, 0};
  ::setrlimit(RLIMIT_CPU, &time);
  ::setrlimit(RLIMIT_CORE, &no_core_file);
  ::close(STDERR_FILENO);
  try {
    const std::string text = work();
    const bool is_sent = ::write(pipe, text.data(), text.size()) == std::ssize(text);
    std::_Exit(is_sent ? EXIT_SUCCESS : EXIT_FAILURE);
  } catch (const std::exception&) {
    std::_Exit(EXIT_FAILURE);
  }
}

int check(int result) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category(), "a helper process failed");
  return result;
}

}  // namespace

std::optional<std::string> in_child_process(const std::function<std::string()>& work) {
  if (is_child()) return work();
  std::signal(SIGCHLD, SIG_DFL);  // If it is ignored, the status is lost.
  std::array<int, 2> ends{};
  check(::pipe(ends.data()));
  const pid_t child = check(::fork());
  if (child == 0) {
    ::close(ends[0]);
    be_child(work, ends[1]);
  }
  ::close(ends[1]);

  std::string text;
  std::array<char, 4096> part{};
  for (ssize_t size = 0; (size = ::read(ends[0], part.data(), part.size())) > 0;) {
    text.append(part.data(), size);
  }
  ::close(ends[0]);
  int status = 0;
  check(::waitpid(child, &status, 0));
  return status == 0 ? std::optional(text) : std::nullopt;
}

}  // namespace wigner
