#include <omp.h>

#include <iostream>

#include "app/commands.hpp"
#include "outputs/result_file.hpp"
#include "propagators/device/kernel_cache.hpp"
#include "support/host.hpp"
#include "support/text.hpp"

namespace wigner {
namespace {

std::optional<std::filesystem::path> installed_examples() {
  std::error_code missing;
  const std::filesystem::path program = std::filesystem::canonical("/proc/self/exe", missing);
  std::filesystem::path examples = program.parent_path().parent_path() / "share/wigner_sim/configs";
  if (!std::filesystem::is_directory(examples, missing)) return std::nullopt;
  return examples;
}

}  // namespace

void info_command() {
  const auto line = [](std::string_view label, const std::string& content) {
    std::cout << fmt::format("{:14}{}\n", label, content);
  };
  const gpu::Survey survey = gpu::survey_devices();
  line("wigner_sim", fmt::format("{}, file format {}", program_version(), format_version));
  line("CPU", fmt::format("{}, {} threads, {} of memory free", processor_name(),
                          omp_get_max_threads(), format_bytes(available_memory())));
  line("CUDA", gpu::describe_toolkit());
  if (survey.devices.empty()) line("GPU", "none: " + survey.why_none);
  for (std::size_t index = 0; index < survey.devices.size(); ++index) {
    const gpu::DeviceInfo& card = survey.devices[index];
    line(fmt::format("GPU {}", index),
         fmt::format("{}, compute capability {}.{}, {}, {} of shared memory a block", card.name,
                     card.architecture / 10, card.architecture % 10,
                     format_bytes(static_cast<double>(card.total_bytes)),
                     format_bytes(static_cast<double>(card.shared_bytes_per_block))));
  }
  line("MPI", describe_mpi());
  line("propagators", survey.devices.empty() ? "cpu" : "fused, cufft, cpu");
  const std::filesystem::path cache = gpu::KernelCache::default_directory();
  line("kernel cache", cache.empty() ? "none (set WIGNER_SIM_CACHE)" : cache.string());
  if (const auto examples = installed_examples()) line("examples", examples->string());
}

}  // namespace wigner
