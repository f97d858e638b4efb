#include <fmt/ranges.h>

#include <array>
#include <bit>
#include <future>
#include <map>

#include "propagators/device/cuda/compiler.hpp"
#include "propagators/device/cuda/cuda.hpp"
#include "propagators/device/cuda/toolkit_library.hpp"
#include "support/reuse_cache.hpp"
#include "support/text.hpp"

namespace wigner::gpu {
namespace {

/// 0 where there is no driver.
int driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "cudaDriverGetVersion");
  return version;
}

/// Loads those that a GPU run needs.
std::optional<Refusal> lack_of_libraries() {
  try {
    nvrtc_version();
    load_cufft();
  } catch (const MissingLibrary& error) {
    return Refusal{error.what()};
  }
  return std::nullopt;
}

DeviceInfo describe(int index) {
  constexpr int portable_cluster_size = 8;
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "cudaGetDeviceProperties");
  return {.name = properties.name,
          .architecture = 10 * properties.major + properties.minor,
          .total_bytes = properties.totalGlobalMem,
          .shared_bytes_per_block = properties.sharedMemPerBlockOptin,
          .shared_bytes_per_multiprocessor = properties.sharedMemPerMultiprocessor,
          .registers_per_multiprocessor = properties.regsPerMultiprocessor,
          .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
          .multiprocessors = properties.multiProcessorCount,
          .most_blocks_in_a_cluster = properties.clusterLaunch != 0 ? portable_cluster_size : 1};
}

std::string key_of(const KernelSource& source) {
  return fmt::format("{} {} {}", source.main_file, source.real_option(), source.generated);
}

constexpr std::size_t most_kept_bytes = 24 << 20;

class CudaDevice final : public Device {
 public:
  CudaDevice(int index, DeviceInfo info, Target target)
      : index_(index), info_(std::move(info)), target_(target) {
    const cudaError_t status = cudaSetDevice(index);
    if (status == cudaErrorDevicesUnavailable || status == cudaErrorMemoryAllocation) {
      throw BusyGpu(fmt::format(
          "GPU {} is taken by another process ({}); wait for that, or set compute.device", index,
          cudaGetErrorString(status)));
    }
    check(status, "cudaSetDevice");
    // By default 1 KiB of stack is set aside for every thread the GPU can hold, which is 264 MiB
    // on an H100. The driver adds to it by itself when a kernel needs more.
    check(cudaDeviceSetLimit(cudaLimitStackSize, 0), "cudaDeviceSetLimit");
    create_stream();
    if (info_.most_blocks_in_a_cluster > 1) info_.most_blocks_in_a_cluster = largest_cluster();
  }

  /// Another queue.
  explicit CudaDevice(const CudaDevice* first)
      : index_(first->index_), info_(first->info_), target_(first->target_) {
    info_.is_shared = true;
    check(cudaSetDevice(index_), "cudaSetDevice");
    create_stream();
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming),
          "cudaEventCreate");
    end_of_work_.reset(event);
  }

  [[nodiscard]] std::unique_ptr<Device> another_queue() const override {
    return std::make_unique<CudaDevice>(this);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }

  [[nodiscard]] std::unique_ptr<CopyQueue> make_copy_queue() const override {
    return make_cuda_copy_queue(stream_.get(), identity());
  }

  [[nodiscard]] std::string identity() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index_), "cudaGetDeviceProperties");
    return {properties.uuid.bytes, sizeof properties.uuid.bytes};
  }

  void activate() override { check(cudaSetDevice(index_), "cudaSetDevice"); }

  [[nodiscard]] std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
    return free;
  }

  Memory allocate(std::size_t bytes) override {
    const auto make = [&]() -> Memory {
      void* address = nullptr;
      check(cudaMalloc(&address, std::max<std::size_t>(bytes, 1)),
            "allocating " + format_bytes(static_cast<double>(bytes)));
      return {address, cudaFree};
    };
    // Small buffers are kept, as cudaFree is slow and waits for the work of all queues.
    if (bytes > most_kept_bytes) return make();
    const auto kept = buffers_.acquire(
        std::to_string(bytes), [&] { return std::make_shared<Memory>(make()); }, bytes);
    return {kept->get(), [kept, waits = !info_.is_shared](void* /*address*/) {
              if (waits) cudaDeviceSynchronize();  // Another library may be reading it.
            }};
  }

  Memory allocate_on_host(std::size_t bytes) override {
    // Pinning and unpinning take 2 ms, which copies of less than this would hardly win back.
    constexpr std::size_t fewest_pinned_bytes = 256 << 10;
    if (bytes < fewest_pinned_bytes || info_.is_shared) {
      return {::operator new(bytes), [](void* plain) { ::operator delete(plain); }};
    }
    void* address = nullptr;
    check(cudaMallocHost(&address, bytes),
          "pinning " + format_bytes(static_cast<double>(bytes)) + " of main memory");
    return {address, cudaFreeHost};
  }

  void upload(void* destination, const void* source, std::size_t bytes) override {
    copy(destination, source, bytes, cudaMemcpyHostToDevice);
  }

  void download(void* destination, const void* source, std::size_t bytes) override {
    if (info_.is_shared) synchronize();  // The copy would spin.
    copy(destination, source, bytes, cudaMemcpyDeviceToHost);
  }

  /// In a batch it sleeps, as there may be fewer cores than queues.
  void synchronize() override {
    if (info_.is_shared) {
      check(cudaEventRecord(end_of_work_.get(), stream_.get()), "cudaEventRecord");
      check(cudaEventSynchronize(end_of_work_.get()), "a kernel or a copy");
    }
    check(cudaStreamSynchronize(stream_.get()), "a kernel or a copy");
  }

  void compile_ahead(const KernelSource& source) override {
    // Only the main thread's stack can grow to whatever NVRTC needs for a very long expression.
    constexpr std::size_t longest_source = 32 << 10;
    if (source.generated.size() > longest_source) return;
    const std::string key = key_of(source);
    if (modules_.has(key) || compiling_.contains(key)) return;
    compiling_[key] =
        std::async(std::launch::async, [this, source] { return compile(source, target_, cache_); });
  }

  std::shared_ptr<Module> load_module(const KernelSource& source) override {
    const std::string key = key_of(source);
    const std::shared_ptr<LoadedModule> module = modules_.acquire(key, [&] {
      const auto ahead = compiling_.extract(key);
      return gpu::load_module(ahead ? ahead.mapped().get() : compile(source, target_, cache_),
                              target_, stream_.get());
    });
    module->set_constants(source.constants);
    return module;
  }

  std::shared_ptr<RealTransform> plan_transform(std::span<const std::int64_t> shape,
                                                std::int64_t batch) override {
    return transforms_.acquire(fmt::format("{} {}", fmt::join(shape, " "), batch),
                               [&] { return plan_cufft(shape, batch, stream_.get()); });
  }

 private:
  void create_stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreate");
    stream_.reset(stream);
  }

  /// A MIG slice may hold fewer blocks in a cluster than its card. The driver answers only for a
  /// kernel, so this asks for an empty one whose blocks each fill a multiprocessor.
  [[nodiscard]] int largest_cluster() const {
    constexpr std::array files{EmbeddedFile{"empty.cu", "extern \"C\" __global__ void empty() {}"}};
    const KernelSource source{
        .main_file = "empty.cu", .files = files, .generated = "", .constants = {}};
    const auto module = gpu::load_module(compile(source, target_, cache_), target_, stream_.get());
    constexpr int most_threads = 1024;
    const int largest =
        module->largest_cluster("empty", {.blocks = info_.most_blocks_in_a_cluster,
                                          .threads = most_threads,
                                          .shared_bytes = info_.shared_bytes_per_block});
    return std::clamp(largest, 1, info_.most_blocks_in_a_cluster);
  }

  void copy(void* destination, const void* source, std::size_t bytes, cudaMemcpyKind direction) {
    check(cudaMemcpyAsync(destination, source, bytes, direction, stream_.get()), "cudaMemcpyAsync");
    check(cudaStreamSynchronize(stream_.get()), "a kernel or a copy");
  }

  int index_;
  DeviceInfo info_;
  Target target_;
  KernelCache cache_{KernelCache::default_directory()};
  std::map<std::string, std::future<std::string>> compiling_;
  Stream stream_;
  Event end_of_work_;

  // Enough for all the grids of a search for a tolerance.
  ReuseCache<LoadedModule> modules_{128};
  ReuseCache<RealTransform> transforms_{16};
  ReuseCache<Memory> buffers_{64, 4 * most_kept_bytes};
};

}  // namespace

std::string describe_toolkit() {
  const int driver = driver_version();
  const std::optional<Refusal> lack = lack_of_libraries();
  return fmt::format("runtime {}, {}, {}", format_version(CUDART_VERSION),
                     driver == 0 ? "no driver" : "driver " + format_version(driver),
                     lack ? "but " + lack->reason : "NVRTC " + format_version(nvrtc_version()));
}

Survey survey_devices() {
  const int driver = driver_version();
  Survey survey;

  // Without any driver, CUDA reports one that is too old.
  int count = 0;
  const cudaError_t status = driver == 0 ? cudaErrorNoDevice : cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0)) {
    survey.why_none = "there is no GPU";
  } else if (status == cudaErrorInsufficientDriver) {
    survey.why_none = fmt::format("the GPU driver supports CUDA {}, too old for {} (update it)",
                                  format_version(driver), format_version(CUDART_VERSION));
  } else if (status != cudaSuccess) {
    survey.why_none = fmt::format("CUDA does not start ({})", cudaGetErrorString(status));
  } else if (const std::optional<Refusal> lack = lack_of_libraries()) {
    survey.why_none = lack->reason;
  } else {
    for (int index = 0; index < count; ++index) survey.devices.push_back(describe(index));
  }
  return survey;
}

std::variant<std::unique_ptr<Device>, Refusal> open_device(int index) {
  DeviceInfo info = describe(index);
  const auto target = choose_target(info.architecture, nvrtc_architectures(),
                                    {.nvrtc = nvrtc_version(), .driver = driver_version()});
  if (const auto* const refusal = std::get_if<Refusal>(&target)) return *refusal;
  return std::make_unique<CudaDevice>(index, std::move(info), std::get<Target>(target));
}

}  // namespace wigner::gpu
