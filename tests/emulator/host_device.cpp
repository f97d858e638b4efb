#include "tests/emulator/host_device.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <numeric>

#include "propagators/cpu/fftw_transform.hpp"
#include "support/atomic_file.hpp"
#include "tests/emulator/fibres.hpp"
#include "tests/support/cards.hpp"

namespace wigner::emulator {
namespace {

namespace fs = std::filesystem;

/// Builds the source into a shared library, unless this very source has been built before.
fs::path build(const gpu::KernelSource& source) {
  std::string key = source.generated + source.real_option();
  for (const EmbeddedFile& file : source.files) key += file.text;
  const fs::path root = WIGNER_SOURCE_DIRECTORY;
  const fs::path shim = root / "tests/emulator/cuda_on_host.hpp";
  key += std::to_string(fs::last_write_time(shim).time_since_epoch().count());

  const fs::path directory = fs::path(WIGNER_EMULATION_DIRECTORY) /
                             fs::path(source.main_file).stem() /
                             std::to_string(std::hash<std::string>{}(key));
  fs::path library = directory / "module.so";
  if (fs::exists(library)) return library;

  fs::create_directories(directory);
  publish_file(directory / gpu::generated_header, source.generated);
  publish_file(directory / "option", source.real_option());  // For scripts/lint.
  AtomicFile output(library);
  const std::string command = fmt::format(
      "'{}' -std=c++20 -O1 -shared -fPIC -fno-strict-aliasing -fsanitize=undefined "
      "-fno-sanitize-recover=all -fno-gnu-unique {} -I'{}' -I'{}' -include '{}' -x c++ '{}' -o "
      "'{}'",
      WIGNER_HOST_COMPILER, source.real_option(), root.string(), directory.string(), shim.string(),
      (root / source.main_file).string(), output.temporary().string());
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
  output.publish();
  return library;
}

class HostModule final : public gpu::Module {
 public:
  explicit HostModule(const gpu::KernelSource& source)
      : library_(dlopen(build(source).c_str(), RTLD_NOW), dlclose), constants_(source.constants) {
    if (!library_) throw std::runtime_error(dlerror());
  }

 private:
  [[nodiscard]] void* symbol(const std::string& name) const {
    void* const address = dlsym(library_.get(), name.c_str());
    if (address == nullptr) throw std::runtime_error(dlerror());
    return address;
  }

  void launch_untyped(const std::string& kernel, const gpu::Launch& shape,
                      const void* arguments) override {
    // Modules with one source share one library, so each sets its constants every time.
    if (!constants_.empty())
      std::ranges::copy(constants_, static_cast<double*>(symbol("constants")));
    run_kernel(reinterpret_cast<Kernel>(symbol(kernel)), shape, arguments);
  }

  std::unique_ptr<void, int (*)(void*)> library_;
  std::vector<double> constants_;
};

class HostTransform final : public gpu::RealTransform {
 public:
  using Complex = std::complex<double>;

  HostTransform(std::span<const Index> shape, Index batch)
      : cells_(std::accumulate(shape.begin(), shape.end(), batch, std::multiplies())),
        modes_(cells_ / shape.back() * (shape.back() / 2 + 1)),
        transform_(shape, batch),
        values_(cells_),
        spectrum_(modes_) {}

  [[nodiscard]] std::size_t work_bytes() const override { return 0; }

  void forward(void* values, void* spectrum, void* /*work*/) override {
    if (reinterpret_cast<std::uintptr_t>(values) % sizeof(Complex) != 0) {
      throw std::logic_error("cuFFT would refuse this alignment");
    }
    std::copy_n(static_cast<double*>(values), cells_, values_.data());
    transform_.forward(values_.data(), spectrum_.data());
    std::copy_n(spectrum_.data(), modes_, static_cast<Complex*>(spectrum));
  }

  void backward(void* spectrum, void* values, void* /*work*/) override {
    std::copy_n(static_cast<Complex*>(spectrum), modes_, spectrum_.data());
    transform_.backward(spectrum_.data(), values_.data());
    std::copy_n(values_.data(), cells_, static_cast<double*>(values));
  }

 private:
  Index cells_;
  Index modes_;
  cpu::FftwTransform<double> transform_;
  cpu::AlignedArray<double> values_;
  cpu::AlignedArray<std::complex<double>> spectrum_;
};

class HostDevice final : public gpu::Device {
 public:
  [[nodiscard]] const gpu::DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::size_t free_bytes() const override { return info_.total_bytes; }

  /// New memory, and a margin on both sides, reads as NaN. The margins must stay so.
  gpu::Memory allocate(std::size_t bytes) override {
    static constexpr std::size_t margin = 4096;
    static constexpr unsigned char poison = 0xff;
    const auto block = std::make_shared<std::vector<unsigned char>>(bytes + 2 * margin, poison);
    return {block->data() + margin, [block](void* /*address*/) {
              if (std::count(block->begin(), block->begin() + margin, poison) == margin &&
                  std::count(block->end() - margin, block->end(), poison) == margin) {
                return;
              }
              std::cerr << "a kernel wrote outside its buffer\n";
              std::abort();
            }};
  }

  gpu::Memory allocate_on_host(std::size_t bytes) override { return allocate(bytes); }

  void upload(void* destination, const void* source, std::size_t bytes) override {
    if (bytes > 0) std::memcpy(destination, source, bytes);
  }

  void download(void* destination, const void* source, std::size_t bytes) override {
    upload(destination, source, bytes);
  }

  void synchronize() override {}

  std::shared_ptr<gpu::Module> load_module(const gpu::KernelSource& source) override {
    return std::make_unique<HostModule>(source);
  }

  std::shared_ptr<gpu::RealTransform> plan_transform(std::span<const Index> shape,
                                                     Index batch) override {
    return std::make_unique<HostTransform>(shape, batch);
  }

 private:
  gpu::DeviceInfo info_ = testing::card_with(227);
};

}  // namespace

std::unique_ptr<gpu::Device> make_host_device() { return std::make_unique<HostDevice>(); }

}  // namespace wigner::emulator
