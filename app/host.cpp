#include "app/host.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>

namespace wigner {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// The rest of the first line of a file that holds `label`.
std::optional<std::string> text_after(const char* file, std::string_view label) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t position = line.find(label);
    if (position != std::string::npos) return line.substr(position + label.size());
  }
  return std::nullopt;
}

double unused_memory() {
  double kibibytes = 0;
  if (std::istringstream(text_after("/proc/meminfo", "MemAvailable:").value_or("")) >> kibibytes) {
    return 1024 * kibibytes;
  }
  return static_cast<double>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGE_SIZE));
}

/// The least limit of a control group and its parents. Slurm and containers set these.
double control_group_limit(const std::filesystem::path& root, std::string_view label,
                           const char* file) {
  const std::optional<std::string> own = text_after("/proc/self/cgroup", label);
  double least = no_limit;
  if (!own) return least;
  for (std::filesystem::path group = *own;; group = group.parent_path()) {
    if (double bytes = 0; std::ifstream(root / group.relative_path() / file) >> bytes) {
      least = std::min(least, bytes);
    }
    if (!group.has_relative_path()) return least;
  }
}

double address_space_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return no_limit;
  double used_pages = 0;
  std::ifstream("/proc/self/statm") >> used_pages;
  return static_cast<double>(limit.rlim_cur) -
         used_pages * static_cast<double>(::sysconf(_SC_PAGE_SIZE));
}

}  // namespace

double available_memory() {
  return std::min(
      {unused_memory(), address_space_limit(),
       control_group_limit("/sys/fs/cgroup", "0::", "memory.max"),
       control_group_limit("/sys/fs/cgroup/memory", ":memory:", "memory.limit_in_bytes")});
}

std::string processor_name() {
  std::string name = text_after("/proc/cpuinfo", "model name\t: ").value_or("CPU");
  std::erase_if(name, [](unsigned char c) { return c < ' ' || c > '~'; });
  return name;
}

}  // namespace wigner
