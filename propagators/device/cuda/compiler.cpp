#include "propagators/device/cuda/compiler.hpp"

#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <memory>
#include <type_traits>

#include "propagators/device/cuda/toolkit_library.hpp"

namespace wigner::gpu {
namespace {

struct Nvrtc {
  ToolkitLibrary library{fmt::format("libnvrtc.so.{}", CUDART_VERSION / 1000)};
  decltype(&nvrtcVersion) get_version = library["nvrtcVersion"];
  decltype(&nvrtcGetErrorString) error_string = library["nvrtcGetErrorString"];
  decltype(&nvrtcGetNumSupportedArchs) count_architectures = library["nvrtcGetNumSupportedArchs"];
  decltype(&nvrtcGetSupportedArchs) get_architectures = library["nvrtcGetSupportedArchs"];
  decltype(&nvrtcCreateProgram) create = library["nvrtcCreateProgram"];
  decltype(&nvrtcDestroyProgram) destroy = library["nvrtcDestroyProgram"];
  decltype(&nvrtcCompileProgram) compile = library["nvrtcCompileProgram"];
  decltype(&nvrtcGetProgramLogSize) log_size = library["nvrtcGetProgramLogSize"];
  decltype(&nvrtcGetProgramLog) log = library["nvrtcGetProgramLog"];
  decltype(&nvrtcGetPTXSize) ptx_size = library["nvrtcGetPTXSize"];
  decltype(&nvrtcGetPTX) ptx = library["nvrtcGetPTX"];
  decltype(&nvrtcGetCUBINSize) cubin_size = library["nvrtcGetCUBINSize"];
  decltype(&nvrtcGetCUBIN) cubin = library["nvrtcGetCUBIN"];
  int major = 0;
  int minor = 0;

  Nvrtc() {
    if (get_version(&major, &minor) != NVRTC_SUCCESS) throw RunError("nvrtcVersion failed");
    library.load_neighbour(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
  }
};

const Nvrtc& nvrtc() {
  static const Nvrtc functions;
  return functions;
}

void check(nvrtcResult result, std::string_view call) {
  if (result == NVRTC_SUCCESS) return;
  throw RunError(fmt::format("{} failed: {}", call, nvrtc().error_string(result)));
}

struct DestroyProgram {
  void operator()(nvrtcProgram program) const { nvrtc().destroy(&program); }
};
using Program = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram>;

Program create_program(const KernelSource& source) {
  std::vector<const char*> paths{generated_header};
  std::vector<const char*> texts{source.generated.c_str()};
  for (const EmbeddedFile& file : source.files) {
    paths.push_back(file.path);
    texts.push_back(file.text);
  }
  const std::string main = fmt::format("#include \"{}\"\n", source.main_file);
  nvrtcProgram program = nullptr;
  check(nvrtc().create(&program, main.c_str(), "module.cu", static_cast<int>(paths.size()),
                       texts.data(), paths.data()),
        "nvrtcCreateProgram");
  return Program(program);
}

/// NVRTC hands out each product by a pair of calls, for its size and for its bytes.
template <class GetSize, class GetBytes>
std::string product(const Program& program, GetSize get_size, GetBytes get_bytes) {
  std::size_t size = 0;
  check(get_size(program.get(), &size), "reading a size from NVRTC");
  std::string bytes(size, '\0');
  check(get_bytes(program.get(), bytes.data()), "reading a result from NVRTC");
  return bytes;
}

}  // namespace

int nvrtc_version() { return 1000 * nvrtc().major + 10 * nvrtc().minor; }

std::vector<int> nvrtc_architectures() {
  int count = 0;
  check(nvrtc().count_architectures(&count), "nvrtcGetNumSupportedArchs");
  std::vector<int> architectures(count);
  check(nvrtc().get_architectures(architectures.data()), "nvrtcGetSupportedArchs");
  return architectures;
}

std::string compile(const KernelSource& source, const Target& target, const KernelCache& cache) {
  const std::string architecture =
      fmt::format("--gpu-architecture={}_{}", target.ptx ? "compute" : "sm", target.architecture);
  // With the second option a plain function is a device function, so the host can share headers.
  const std::vector<const char*> options{"--std=c++20", "--device-as-default-execution-space",
                                         architecture.c_str(), source.real_option()};

  std::string key = fmt::format("NVRTC {} {}", nvrtc_version(), source.main_file);
  for (const char* const option : options) key += fmt::format(" {}", option);
  for (const EmbeddedFile& file : source.files)
    key += fmt::format("\n{}\n{}", file.path, file.text);
  key += source.generated;

  return cache.fetch(key, [&] {
    const Program program = create_program(source);
    const nvrtcResult result =
        nvrtc().compile(program.get(), static_cast<int>(options.size()), options.data());
    if (result != NVRTC_SUCCESS) {
      const std::string log = product(program, nvrtc().log_size, nvrtc().log);
      throw RunError(fmt::format("NVRTC could not compile {}: {}\n{}", source.main_file,
                                 nvrtc().error_string(result), log.c_str()));
    }
    return target.ptx ? product(program, nvrtc().ptx_size, nvrtc().ptx)
                      : product(program, nvrtc().cubin_size, nvrtc().cubin);
  });
}

}  // namespace wigner::gpu
