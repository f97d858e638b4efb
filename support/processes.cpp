#include "support/processes.hpp"

#include <dlfcn.h>
#include <fmt/ranges.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "support/checksum.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;

constexpr const char* how_to_part = "For independent runs, set WIGNER_SIM_MPI=off";

bool has_joined_others = false;

std::string variable(const char* name) {
  const char* const text = std::getenv(name);
  return text == nullptr ? "" : text;
}

bool is_set(const char* name) { return !variable(name).empty(); }
long number_in(const char* name) { return std::strtol(variable(name).c_str(), nullptr, 10); }

/// How many processes the launcher has started to work together, or 0.
long launched_count(bool is_asked_for) {
  if (is_set("OMPI_COMM_WORLD_SIZE")) return number_in("OMPI_COMM_WORLD_SIZE");
  if (is_set("MPI_LOCALNRANKS") || !is_set("SLURM_STEP_NUM_TASKS")) return number_in("PMI_SIZE");
  // A task of srun that is a script may start any number of runs, which would wait for each other.
  const bool is_the_task = number_in("SLURM_TASK_PID") == ::getpid();
  const bool has_pmi = is_set("PMIX_RANK") || is_set("PMI_RANK");
  return is_asked_for || (is_the_task && has_pmi) ? number_in("SLURM_STEP_NUM_TASKS") : 0;
}

/// Beside the program in a build, and in ../lib once it is installed. Empty if there is none.
fs::path module_path() {
  std::error_code missing;
  const fs::path folder = fs::canonical("/proc/self/exe", missing).parent_path();
  for (const fs::path& place : {folder, folder.parent_path() / "lib/wigner_sim"}) {
    if (fs::exists(place / "libwigner_mpi.so", missing)) return place / "libwigner_mpi.so";
  }
  return {};
}

long launched_rank() {
  return std::max(
      {number_in("OMPI_COMM_WORLD_RANK"), number_in("PMI_RANK"), number_in("PMIX_RANK")});
}

/// The launcher ends the others once the first has failed, so only that gets to speak.
[[noreturn]] void refuse_once(const std::string& message) {
  if (launched_rank() > 0) std::this_thread::sleep_for(std::chrono::seconds(3));
  throw InputError(message);
}

[[noreturn]] void refuse(long count, const std::string& reason) {
  refuse_once(
      fmt::format("the launcher has started {} processes, but {}. {}", count, reason, how_to_part));
}

/// While it lives. MPI waits for ever if another task of the launcher is not this program.
std::jthread note_on_waiting(long count) {
  return std::jthread([count](const std::stop_token& has_joined) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, has_joined, std::chrono::seconds(15),
                                           [] { return false; });
    // The last speaks too, as the first may be that task.
    if (has_joined.stop_requested() || launched_rank() % std::max(1L, count - 1) != 0) return;
    fmt::print(stderr, "note: waiting for all {} processes of the launcher to join. {}\n", count,
               how_to_part);
  });
}

std::unique_ptr<Processes> load_and_join(long count) {
  const fs::path path = module_path();
  if (path.empty()) refuse(count, "this build has no MPI; install MPI, and build again");
  // Open MPI's own modules look for its symbols.
  void* const module = ::dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* const entry = module == nullptr ? nullptr : ::dlsym(module, "wigner_join_processes");
  if (entry == nullptr)
    refuse(count, fmt::format("MPI does not load ({}); load the MPI of the build", ::dlerror()));
  const std::jthread note = note_on_waiting(count);
  std::unique_ptr<Processes> processes(reinterpret_cast<Processes* (*)()>(entry)());
  if (processes->count == count) return processes;
  const int seen = processes->count;
  processes->leave();
  refuse(count, fmt::format("MPI sees {}; take the launcher of the MPI that the build has", seen));
}

/// Processes that may run on the same cores divide them, and any quota of their node.
void share_cores(Processes& processes) {
  std::array<cpu_set_t, 8> cores{};  // Linux has at most 8192 CPUs.
  std::array<char, 256> node{};
  ::sched_getaffinity(0, sizeof cores, cores.data());
  ::gethostname(node.data(), node.size() - 1);
  const std::string place =
      checksum_of({reinterpret_cast<const char*>(cores.data()), sizeof cores}) + node.data();
  const auto sharing = static_cast<int>(std::ranges::count(processes.gather(place), place));
  if (!is_set("OMP_NUM_THREADS")) omp_set_num_threads(std::max(1, default_threads() / sharing));
}

}  // namespace

std::unique_ptr<Processes> join_processes(std::span<char* const> arguments) {
  const std::string setting = lower_case(variable("WIGNER_SIM_MPI"));
  if (setting == "off") return nullptr;
  if (setting != "on" && !setting.empty())
    refuse_once(fmt::format("WIGNER_SIM_MPI is {:?}; write on or off", setting));
  const long count = launched_count(setting == "on");
  if (count < (setting == "on" ? 1 : 2)) return nullptr;

  std::unique_ptr<Processes> processes = load_and_join(count);
  share_cores(*processes);
  std::error_code unknown;
  const std::string command = fmt::format("{} {}", fs::current_path(unknown).string(),
                                          fmt::join(arguments.subspan(1), "\n"));
  has_joined_others = std::ranges::count(processes->gather(command), command) == count;
  if (has_joined_others) return processes;
  processes->leave();
  return nullptr;
}

std::string advice_on_joining() {
  if (has_joined_others || lower_case(variable("WIGNER_SIM_MPI")) == "off") return "";
  if (launched_count(false) > 1)
    return ". If the launcher's processes are to share one grid, give them all the same command "
           "line";
  if (number_in("SLURM_STEP_NUM_TASKS") < 2) return "";
  return ". If the tasks of srun are to share one grid, give it --mpi=pmix, and set "
         "WIGNER_SIM_MPI=on";
}

std::string describe_mpi() {
  return module_path().empty() ? "none"
                               : "loaded under mpirun or srun, from " + module_path().string();
}

}  // namespace wigner
