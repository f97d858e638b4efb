#include "app/sweep/slurm.hpp"

#include <cctype>

#include "support/text.hpp"

namespace wigner::sweep {
namespace {

namespace fs = std::filesystem;

// The last task of an array has the array's own job id, so a task is requeued by both its numbers.
constexpr const char* script = R"(#!/bin/bash
# {runs}, {runs_in_a_task} to a task. Options of sbatch override those below. For the results:
#   {program} sweep {config} --collect
#SBATCH --job-name={name}
#SBATCH --array=0-{last_task}{throttle}
#SBATCH --ntasks=1
#SBATCH --cpus-per-task={cores}{gpu}
#SBATCH --mem={mebibytes}M
#SBATCH --time={minutes}
#SBATCH --signal=B:USR1@{notice}
#SBATCH --requeue
#SBATCH --output="{logs}/%a.log"
#SBATCH --open-mode=append

first=$((${{SLURM_ARRAY_TASK_ID:?submit this script with sbatch}} * {runs_in_a_task}))
last=$((first + {runs_in_a_task} > {count} ? {count} - 1 : first + {runs_in_a_task} - 1))
export OMP_NUM_THREADS=${{SLURM_CPUS_PER_TASK:-{cores}}}

# Failed runs are tried once for each submission, or a task could requeue for ever. The id of the
# array names it, as SLURM_RESTART_COUNT also rises for a task that has never started.
{program} sweep {config} \
  --index "$first-$last" --jobs 1 --resume --submission "$SLURM_ARRAY_JOB_ID"{more_options} &
sweep=$!

# USR1 comes before the time limit. TERM means that Slurm ends or requeues the task by itself.
is_ended=false
trap 'kill -USR1 $sweep' USR1
trap 'is_ended=true; kill -TERM $sweep' TERM
while kill -0 $sweep 2>/dev/null; do wait $sweep; done
wait $sweep
status=$?

if ((status == 75)) && ! $is_ended; then
  scontrol requeue "${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID"
fi
exit $status
)";

bool is_plain(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 ||
         std::string_view("_-./").find(character) != std::string_view::npos;
}

/// It stands in quotes, and in a pattern where % and the backslash are special.
std::string for_a_directive(const std::string& path) {
  const std::size_t special = path.find_first_of("\"%\\\n");
  if (special == std::string::npos) return path;
  throw InputError(fmt::format(
      "Slurm cannot take a path with {:?} in it; choose another directory with --output",
      path[special]));
}

}  // namespace

std::string shell_word(const std::string& text) {
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char character : text) word += character == '\'' ? R"('\'')" : std::string{character};
  return word + "'";
}

std::optional<std::string> note_on_array_size(const Plan& plan, const SweepOptions& sweep_options) {
  constexpr int usual_limit = 1001;
  const Index count = std::ssize(plan.demands);
  const Index tasks = ceil_div(count, ceil_div(count, sweep_options.tasks));
  if (tasks <= usual_limit) return std::nullopt;
  return fmt::format(
      "this array has {}, and sbatch refuses more than MaxArraySize, which is {} by default; see "
      "scontrol show config",
      format_count(tasks, "task"), usual_limit);
}

std::string slurm_script(const Plan& plan, const SweepDirectory& directory, const Options& options,
                         const SweepOptions& sweep_options) {
  const Index count = std::ssize(plan.demands);
  const Index runs_in_a_task = ceil_div(count, sweep_options.tasks);
  const bool uses_a_gpu = plan.uses_a_gpu();

  // On a GPU one core steps and one writes. On the CPU, runs side by side beat threads.
  const int threads = plan.largest(&Demand::threads);
  const int cores = std::max(threads, uses_a_gpu ? 2 : 1);
  const double bytes = plan.largest([](const Demand& demand) {
    return demand.memory.host_bytes + demand.state_bytes;
  }) + (uses_a_gpu ? 4e9 : 5e8);

  // Time for a step and a checkpoint, on a slow shared disk.
  constexpr double disk_bytes_a_second = 1e8;
  const double notice = 120 + std::round(plan.largest(&Demand::state_bytes) / disk_bytes_a_second);
  constexpr double year = 3e7;
  const double seconds = std::min(year, options.max_walltime.value_or(3600 - 120));

  const fs::path path = fs::weakly_canonical(fs::absolute(directory.path()));
  const SweepDirectory absolute(path);
  std::string name = (path / "").parent_path().filename().string();
  std::ranges::replace_if(name, std::not_fn(is_plain), '_');
  std::string more_options = options.quiet ? " --quiet" : "";
  if (sweep_options.skip_failed) more_options += " --skip-failed";
  if (uses_a_gpu && plan.largest(&Demand::names_its_gpu)) {
    more_options += " --devices 0";  // A task sees only the GPU that it is given.
  }
  if (options.max_walltime) more_options += fmt::format(" --max-walltime {}", seconds);

  using namespace fmt::literals;
  return fmt::format(
      fmt::runtime(script), "runs"_a = format_count(count, "run"), "count"_a = count,
      "runs_in_a_task"_a = runs_in_a_task, "last_task"_a = ceil_div(count, runs_in_a_task) - 1,
      "throttle"_a = sweep_options.jobs ? fmt::format("%{}", *sweep_options.jobs) : "",
      "name"_a = name, "cores"_a = cores, "gpu"_a = uses_a_gpu ? "\n#SBATCH --gres=gpu:1" : "",
      "mebibytes"_a = std::llround(bytes / (1 << 20)),
      "minutes"_a = std::llround(std::ceil((seconds + notice) / 60)),
      "notice"_a = std::llround(notice), "logs"_a = for_a_directive(absolute.logs().string()),
      "program"_a = shell_word(fs::read_symlink("/proc/self/exe").string()),
      "config"_a = shell_word(absolute.config().string()), "more_options"_a = more_options);
}

}  // namespace wigner::sweep
