#pragma once

// A GPU, as the propagators see it. Nothing here needs CUDA's headers, so the propagators build
// without the toolkit, and the tests can run their kernels on the host.

#include <functional>
#include <map>
#include <memory>
#include <variant>

#include "propagators/device/copy_queue.hpp"
#include "propagators/device/kernel_source.hpp"
#include "support/errors.hpp"

namespace wigner::gpu {

/// A failure of a GPU, or a lack of its memory.
class GpuError : public RunError {
 public:
  using RunError::RunError;
};

struct DeviceInfo {
  std::string name;
  int architecture = 0;  ///< 90 for compute capability 9.0.
  std::size_t total_bytes = 0;
  std::size_t shared_bytes_per_block = 0;
  std::size_t shared_bytes_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  int threads_per_multiprocessor = 0;
  int multiprocessors = 0;

  /// Those can reach each other's shared memory. A survey has only a bound from above.
  int most_blocks_in_a_cluster = 1;

  bool is_shared = false;  ///< With the other runs of a batch.

  bool operator==(const DeviceInfo&) const = default;
};

struct Launch {
  std::int64_t blocks = 1;
  int threads = 1;
  std::size_t shared_bytes = 0;
  int blocks_in_a_cluster = 1;

  /// Whether its blocks may start before the kernel ahead has ended, on a card that can do that.
  /// The kernel must then wait by itself. On small grids this hides the time of a launch.
  bool starts_early = false;
};

class Module {
 public:
  virtual ~Module() = default;

  /// Every kernel takes one struct, from a header that the host and the device both read.
  template <class Arguments>
  void launch(const std::string& kernel, const Launch& shape, const Arguments& arguments) {
    launch_untyped(kernel, shape, static_cast<const void*>(&arguments));
  }

 private:
  virtual void launch_untyped(const std::string& kernel, const Launch& shape,
                              const void* arguments) = 0;
};

/// Unnormalised transforms of a batch of contiguous arrays of doubles. The spectrum keeps n/2 + 1
/// modes of the last dimension. Both directions may overwrite their input.
class RealTransform {
 public:
  virtual ~RealTransform() = default;

  [[nodiscard]] virtual std::size_t work_bytes() const = 0;
  virtual void forward(void* values, void* spectrum, void* work) = 0;
  virtual void backward(void* spectrum, void* values, void* work) = 0;
};

using Memory = std::unique_ptr<void, std::function<void(void*)>>;

template <class T>
class Buffer;

/// Work is queued and runs in order. Only `download` and `synchronize` wait for it.
/// A device outlives all that it makes, and can serve one run after another. It may hand out a
/// module or a transform again, once its last user has let go of it.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  /// Comes before a thread's other calls, and again after it has used another device.
  virtual void activate() {}
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;

  /// The same card, for a thread whose work is to run beside that of others. Null if it cannot.
  [[nodiscard]] virtual std::unique_ptr<Device> another_queue() const { return nullptr; }

  [[nodiscard]] virtual std::unique_ptr<CopyQueue> make_copy_queue() const {
    return std::make_unique<CopyQueue>();
  }
  /// The same in all processes that use this card, and in no other.
  [[nodiscard]] virtual std::string identity() const { return info().name; }

  virtual Memory allocate(std::size_t bytes) = 0;

  /// Main memory with which large copies run at the full speed of the bus.
  virtual Memory allocate_on_host(std::size_t bytes) = 0;

  virtual void upload(void* destination, const void* source, std::size_t bytes) = 0;
  virtual void download(void* destination, const void* source, std::size_t bytes) = 0;
  virtual void synchronize() = 0;

  /// A hint that this will be loaded soon, so that several sources can compile side by side.
  virtual void compile_ahead(const KernelSource& /*source*/) {}

  /// With copies of its arrays, which modules share while any of them is in use.
  std::shared_ptr<Module> load(const KernelSource& source);
  virtual std::shared_ptr<RealTransform> plan_transform(std::span<const std::int64_t> shape,
                                                        std::int64_t batch) = 0;

 private:
  virtual std::shared_ptr<Module> load_module(const KernelSource& source) = 0;

  std::map<std::shared_ptr<const std::vector<double>>, std::weak_ptr<Buffer<double>>>
      copies_of_arrays_;
};

/// An array in device memory.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Device& device, std::size_t size) : memory_(device.allocate(size * sizeof(T))) {}
  Buffer(Device& device, const std::vector<T>& values) : Buffer(device, values.size()) {
    device.upload(data(), values.data(), values.size() * sizeof(T));
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  Memory memory_;
};

template <class T>
std::vector<T> download(Device& device, const T* source, std::size_t size) {
  std::vector<T> values(size);
  device.download(values.data(), source, size * sizeof(T));
  return values;
}

/// The versions of CUDA's parts, or that the build has none.
std::string describe_toolkit();

/// The usable GPUs. Taking it creates no context, and without a GPU loads no library.
struct Survey {
  std::vector<DeviceInfo> devices;
  std::string why_none;  ///< A clause, if there are no devices.
};

Survey survey_devices();

/// `index` is a position in the survey's list.
std::variant<std::unique_ptr<Device>, Refusal> open_device(int index);

}  // namespace wigner::gpu
