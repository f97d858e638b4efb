#include "support/host.hpp"

#include <omp.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>

namespace wigner {
namespace {

namespace fs = std::filesystem;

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

/// The least of limit_in(folder) over the control group of this process and its parents. Slurm and
/// containers set these. A `controller` is of version 1, and "" stands for version 2.
double control_group_limit(const std::string& controller, double (*limit_in)(const fs::path&)) {
  const fs::path root = fs::path("/sys/fs/cgroup") / controller;
  double least = no_limit;
  std::ifstream lines("/proc/self/cgroup");  // Each is ID:CONTROLLER,CONTROLLER:PATH.
  for (std::string id, controllers, own; std::getline(lines, id, ':') &&
                                         std::getline(lines, controllers, ':') &&
                                         std::getline(lines, own);) {
    if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    for (fs::path group = own;; group = group.parent_path()) {
      least = std::min(least, limit_in(root / group.relative_path()));
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

double memory_limit_in(const fs::path& group) {
  for (const char* const file : {"memory.max", "memory.limit_in_bytes"}) {
    if (double bytes = 0; std::ifstream(group / file) >> bytes) return bytes;
  }
  return no_limit;
}

/// So much processor time in each period. "max" or -1 is no limit.
double cpu_limit_in(const fs::path& group) {
  double quota = 0;
  double period = 0;
  const bool is_set = std::ifstream(group / "cpu.max") >> quota >> period ||
                      (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
                       std::ifstream(group / "cpu.cfs_period_us") >> period);
  return is_set && quota > 0 && period > 0 ? quota / period : no_limit;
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

std::string program_version() { return WIGNER_VERSION; }

double available_memory() {
  static const double limit = std::min(control_group_limit("", memory_limit_in),
                                       control_group_limit("memory", memory_limit_in));
  return std::min({unused_memory(), address_space_limit(), limit});
}

int default_threads() {
  static const double quota = std::getenv("OMP_NUM_THREADS") != nullptr
                                  ? no_limit
                                  : std::min(control_group_limit("", cpu_limit_in),
                                             control_group_limit("cpu", cpu_limit_in));
  return static_cast<int>(std::clamp<double>(quota, 1, omp_get_max_threads()));
}

std::vector<int> cpus_of_places() {
  std::vector<int> cpus;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> of_place(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, of_place.data());
    std::erase_if(of_place, [&](int cpu) { return std::ranges::count(cpus, cpu) > 0; });
    cpus.insert(cpus.end(), of_place.begin(), of_place.end());
  }
  return cpus;
}

void bind_to_place(int thread, int threads) {
  const int places = omp_get_num_places();
  if (places == 0) return;
  const bool spreads = omp_get_proc_bind() == omp_proc_bind_spread || threads > places;
  const int place = spreads ? thread * places / threads : thread;
  std::vector<int> cpus(omp_get_place_num_procs(place));
  omp_get_place_proc_ids(place, cpus.data());
  std::array<cpu_set_t, 8> set{};  // Linux has at most 8192 CPUs.
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof set, set.data());
  ::sched_setaffinity(0, sizeof set, set.data());  // If that is refused, the thread is only slower.
}

std::string processor_name() {
  static const std::string name = text_after("/proc/cpuinfo", "model name\t: ").value_or("CPU");
  return name;
}

}  // namespace wigner
