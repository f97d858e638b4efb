#pragma once

#include <complex>
#include <memory>

#include "core/grid.hpp"

struct fftw_plan_s;

namespace wigner::cpu {

struct FftwDeleter {
  void operator()(void* memory) const;
  void operator()(fftw_plan_s* plan) const;
};

void* allocate_aligned(std::size_t bytes);

/// Uninitialised memory, aligned as FFTW's vector code wants it.
template <class T>
class AlignedArray {
 public:
  explicit AlignedArray(Index size) : memory_(allocate_aligned(size * sizeof(T))) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  std::unique_ptr<void, FftwDeleter> memory_;
};

/// Room for both sides of a transform.
template <class Value>
struct SliceBuffers {
  SliceBuffers(Index cells, Index modes) : values(cells), spectrum(modes) {}

  AlignedArray<Value> values;
  AlignedArray<std::complex<double>> spectrum;
};

/// Unnormalised transforms of a batch of contiguous arrays, between the starts of two
/// AlignedArrays. Of real values, the spectrum keeps n/2 + 1 modes of the last dimension. Both
/// directions may overwrite their input. Threads can share one.
template <class Value>
class FftwTransform {
 public:
  using Complex = std::complex<double>;

  FftwTransform(std::span<const Index> shape, Index batch);

  void forward(Value* values, Complex* spectrum) const;
  void backward(Complex* spectrum, Value* values) const;

 private:
  std::shared_ptr<fftw_plan_s> forward_;
  std::shared_ptr<fftw_plan_s> backward_;
};

}  // namespace wigner::cpu
