#include "tests/support/cards.hpp"

#include <stdexcept>

namespace wigner::testing {
namespace {

constexpr std::size_t kibibyte = 1024;

class LimitedModule final : public gpu::Module {
 public:
  LimitedModule(std::shared_ptr<gpu::Module> module, std::size_t limit)
      : module_(std::move(module)), limit_(limit) {}

 private:
  void launch_untyped(const std::string& kernel, const gpu::Launch& shape,
                      const void* arguments) override {
    if (shape.shared_bytes > limit_)
      throw std::logic_error(kernel + " needs too much shared memory");
    module_->launch(kernel, shape, *static_cast<const std::byte*>(arguments));
  }

  std::shared_ptr<gpu::Module> module_;
  std::size_t limit_;
};

class LimitedDevice final : public gpu::Device {
 public:
  LimitedDevice(gpu::Device& device, std::size_t kibibytes, Clusters clusters)
      : device_(device), info_(device.info()) {
    info_.shared_bytes_per_block = std::min(info_.shared_bytes_per_block, kibibytes * kibibyte);
    info_.shared_bytes_per_multiprocessor = info_.shared_bytes_per_block + kibibyte;
    if (clusters == Clusters::none) info_.most_blocks_in_a_cluster = 1;
  }

  [[nodiscard]] const gpu::DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::size_t free_bytes() const override { return device_.free_bytes(); }
  gpu::Memory allocate(std::size_t bytes) override { return device_.allocate(bytes); }
  gpu::Memory allocate_on_host(std::size_t bytes) override {
    return device_.allocate_on_host(bytes);
  }
  void upload(void* to, const void* from, std::size_t bytes) override {
    device_.upload(to, from, bytes);
  }
  void download(void* to, const void* from, std::size_t bytes) override {
    device_.download(to, from, bytes);
  }
  void synchronize() override { device_.synchronize(); }

  std::shared_ptr<gpu::Module> load_module(const gpu::KernelSource& source) override {
    return std::make_unique<LimitedModule>(device_.load(source), info_.shared_bytes_per_block);
  }

  std::shared_ptr<gpu::RealTransform> plan_transform(std::span<const std::int64_t> shape,
                                                     std::int64_t batch) override {
    return device_.plan_transform(shape, batch);
  }

 private:
  gpu::Device& device_;
  gpu::DeviceInfo info_;
};

}  // namespace

gpu::DeviceInfo card_with(std::size_t shared_kibibytes) {
  return {.name = "card",
          .architecture = 90,
          .total_bytes = std::size_t{1} << 32U,
          .shared_bytes_per_block = shared_kibibytes * kibibyte,
          .shared_bytes_per_multiprocessor = (shared_kibibytes + 1) * kibibyte,
          .registers_per_multiprocessor = 65536,
          .threads_per_multiprocessor = 2048,
          .multiprocessors = 132,
          .most_blocks_in_a_cluster = 8};
}

std::unique_ptr<gpu::Device> with_shared_memory(gpu::Device& device, std::size_t kibibytes,
                                                Clusters clusters) {
  return std::make_unique<LimitedDevice>(device, kibibytes, clusters);
}

}  // namespace wigner::testing
