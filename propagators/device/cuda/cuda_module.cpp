#include <cuda.h>

#include <array>
#include <limits>
#include <type_traits>
#include <unordered_map>

#include "propagators/device/cuda/cuda.hpp"

namespace wigner::gpu {
namespace {

void* look_up(const char* name) {
  void* address = nullptr;
  cudaDriverEntryPointQueryResult found{};
#if CUDART_VERSION >= 12050
  constexpr unsigned oldest_supported_cuda = 12000;
  check(cudaGetDriverEntryPointByVersion(name, &address, oldest_supported_cuda, cudaEnableDefault,
                                         &found),
        name);
#else
  check(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, &found), name);
#endif
  if (found != cudaDriverEntryPointSuccess) {
    throw RunError(fmt::format("the GPU driver has no {}; update it", name));
  }
  return address;
}

template <class Function>
class EntryPoint {
 public:
  explicit EntryPoint(const char* name) : function_(reinterpret_cast<Function*>(look_up(name))) {}

  CUresult operator()(auto... arguments) const { return function_(arguments...); }

 private:
  Function* function_;
};

/// The driver's functions are looked up, not linked, so the program starts where there is none.
struct Driver {
  EntryPoint<decltype(cuGetErrorString)> error_string{"cuGetErrorString"};
  EntryPoint<decltype(cuModuleLoadData)> load{"cuModuleLoadData"};
  EntryPoint<decltype(cuModuleUnload)> unload{"cuModuleUnload"};
  EntryPoint<decltype(cuModuleGetGlobal)> get_global{"cuModuleGetGlobal"};
  EntryPoint<decltype(cuModuleGetFunction)> get_function{"cuModuleGetFunction"};
  EntryPoint<decltype(cuFuncSetAttribute)> set_attribute{"cuFuncSetAttribute"};
  EntryPoint<decltype(cuOccupancyMaxPotentialClusterSize)> largest_cluster{
      "cuOccupancyMaxPotentialClusterSize"};
  EntryPoint<decltype(cuLaunchKernelEx)> launch{"cuLaunchKernelEx"};
};

const Driver& driver() {
  static const Driver functions;
  return functions;
}

void check_driver(CUresult result, std::string_view action, std::string_view subject) {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  if (driver().error_string(result, &text) != CUDA_SUCCESS) text = "unknown error";
  throw GpuError(fmt::format("{} {} failed on the GPU: {}", action, subject, text));
}

/// Code for an older architecture lacks the instruction that waits, whatever card it runs on.
constexpr int first_to_start_early = 90;

class CudaModule final : public LoadedModule {
 public:
  CudaModule(const std::string& image, const Target& target, cudaStream_t stream)
      : stream_(stream), can_start_early_(target.architecture >= first_to_start_early) {
    CUmodule module = nullptr;
    check_driver(driver().load(&module, image.c_str()), "loading", "a module");
    module_.reset(module);
  }

  void set_constants(std::span<const double> constants) override {
    if (constants.empty()) return;
    CUdeviceptr address = 0;
    check_driver(driver().get_global(&address, nullptr, module_.get(), "constants"), "finding",
                 "the constants");
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver gives addresses as integers
    check(cudaMemcpyAsync(reinterpret_cast<void*>(address), constants.data(),
                          constants.size_bytes(), cudaMemcpyHostToDevice, stream_),
          "setting the constants");
    check(cudaStreamSynchronize(stream_), "setting the constants");
  }

  int largest_cluster(const std::string& name, const Launch& shape) override {
    const CUlaunchConfig launch = configuration_of(shape, {});
    int blocks = 0;
    check_driver(driver().largest_cluster(&blocks, function_for(name, shape), &launch),
                 "sizing a cluster for", name);
    return blocks;
  }

 private:
  struct Unload {
    void operator()(CUmodule module) const { driver().unload(module); }
  };

  struct Kernel {
    CUfunction function = nullptr;
    std::size_t shared_bytes = 0;  ///< As much as it has been allowed so far.
  };

  CUfunction function_for(const std::string& name, const Launch& shape) {
    Kernel& kernel = kernels_[name];
    if (kernel.function == nullptr) {
      check_driver(driver().get_function(&kernel.function, module_.get(), name.c_str()), "finding",
                   name);
    }
    if (shape.shared_bytes > kernel.shared_bytes) {
      check_driver(
          driver().set_attribute(kernel.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                 static_cast<int>(shape.shared_bytes)),
          "reserving shared memory for", name);
      kernel.shared_bytes = shape.shared_bytes;
    }
    return kernel.function;
  }

  CUlaunchConfig configuration_of(const Launch& shape,
                                  std::span<CUlaunchAttribute> attributes) const {
    return {.gridDimX = static_cast<unsigned>(shape.blocks),
            .gridDimY = 1,
            .gridDimZ = 1,
            .blockDimX = static_cast<unsigned>(shape.threads),
            .blockDimY = 1,
            .blockDimZ = 1,
            .sharedMemBytes = static_cast<unsigned>(shape.shared_bytes),
            .hStream = stream_,
            .attrs = attributes.data(),
            .numAttrs = static_cast<unsigned>(attributes.size())};
  }

  void launch_untyped(const std::string& name, const Launch& shape,
                      const void* arguments) override {
    if (shape.blocks > std::numeric_limits<int>::max()) {
      throw RunError(fmt::format("{} needs more blocks than a launch can have", name));
    }
    std::array<CUlaunchAttribute, 2> attributes{};
    unsigned count = 0;
    if (shape.starts_early && can_start_early_) {
      attributes[count].id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
      attributes[count++].value.programmaticStreamSerializationAllowed = 1;
    }
    if (shape.blocks_in_a_cluster > 1) {
      attributes[count].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
      attributes[count++].value.clusterDim = {static_cast<unsigned>(shape.blocks_in_a_cluster), 1,
                                              1};
    }
    const CUlaunchConfig launch = configuration_of(shape, std::span(attributes).first(count));
    void* parameter = const_cast<void*>(arguments);
    check_driver(driver().launch(&launch, function_for(name, shape), &parameter, nullptr),
                 "launching", name);
  }

  cudaStream_t stream_;
  bool can_start_early_;
  std::unique_ptr<std::remove_pointer_t<CUmodule>, Unload> module_;
  std::unordered_map<std::string, Kernel> kernels_;
};

}  // namespace

std::unique_ptr<LoadedModule> load_module(const std::string& image, const Target& target,
                                          cudaStream_t stream) {
  return std::make_unique<CudaModule>(image, target, stream);
}

}  // namespace wigner::gpu
