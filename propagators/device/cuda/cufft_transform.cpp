#include <cufft.h>

#include "propagators/device/cuda/cuda.hpp"
#include "propagators/device/cuda/toolkit_library.hpp"

namespace wigner::gpu {
namespace {

struct Cufft {
  ToolkitLibrary library{fmt::format("libcufft.so.{}", CUFFT_VER_MAJOR)};
  decltype(&cufftCreate) create = library["cufftCreate"];
  decltype(&cufftDestroy) destroy = library["cufftDestroy"];
  decltype(&cufftSetAutoAllocation) set_auto_allocation = library["cufftSetAutoAllocation"];
  decltype(&cufftMakePlanMany64) make_plan = library["cufftMakePlanMany64"];
  decltype(&cufftSetStream) set_stream = library["cufftSetStream"];
  decltype(&cufftSetWorkArea) set_work_area = library["cufftSetWorkArea"];
  decltype(&cufftExecD2Z) forward = library["cufftExecD2Z"];
  decltype(&cufftExecZ2D) backward = library["cufftExecZ2D"];
};

const Cufft& cufft() {
  static const Cufft functions;
  return functions;
}

void check(cufftResult result, std::string_view call) {
  if (result == CUFFT_SUCCESS) return;
  throw GpuError(fmt::format("{} failed with cuFFT status {}{}", call, static_cast<int>(result),
                             result == CUFFT_ALLOC_FAILED ? " (out of memory)" : ""));
}

class Handle {
 public:
  Handle() { check(cufft().create(&handle_), "cufftCreate"); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { cufft().destroy(handle_); }

  [[nodiscard]] cufftHandle get() const { return handle_; }

 private:
  cufftHandle handle_ = 0;
};

class CufftTransform final : public RealTransform {
 public:
  CufftTransform(std::span<const std::int64_t> shape, std::int64_t batch, cudaStream_t stream) {
    std::vector<long long> lengths(shape.begin(), shape.end());
    const auto make_plan = [&](const Handle& plan, cufftType type) {
      std::size_t bytes = 0;
      check(cufft().set_auto_allocation(plan.get(), 0), "cufftSetAutoAllocation");
      check(cufft().make_plan(plan.get(), static_cast<int>(lengths.size()), lengths.data(), nullptr,
                              1, 0, nullptr, 1, 0, type, batch, &bytes),
            "cufftMakePlanMany64");
      check(cufft().set_stream(plan.get(), stream), "cufftSetStream");
      work_bytes_ = std::max(work_bytes_, bytes);
    };
    make_plan(forward_, CUFFT_D2Z);
    make_plan(backward_, CUFFT_Z2D);
  }

  [[nodiscard]] std::size_t work_bytes() const override { return work_bytes_; }

  void forward(void* values, void* spectrum, void* work) override {
    check(cufft().set_work_area(forward_.get(), work), "cufftSetWorkArea");
    check(cufft().forward(forward_.get(), static_cast<double*>(values),
                          static_cast<cufftDoubleComplex*>(spectrum)),
          "a forward transform");
  }

  void backward(void* spectrum, void* values, void* work) override {
    check(cufft().set_work_area(backward_.get(), work), "cufftSetWorkArea");
    check(cufft().backward(backward_.get(), static_cast<cufftDoubleComplex*>(spectrum),
                           static_cast<double*>(values)),
          "a backward transform");
  }

 private:
  Handle forward_;
  Handle backward_;
  std::size_t work_bytes_ = 0;
};

}  // namespace

void load_cufft() { cufft(); }

std::unique_ptr<RealTransform> plan_cufft(std::span<const std::int64_t> shape, std::int64_t batch,
                                          cudaStream_t stream) {
  return std::make_unique<CufftTransform>(shape, batch, stream);
}

}  // namespace wigner::gpu
