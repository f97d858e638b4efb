#include "propagators/cpu/fftw_transform.hpp"

#include <fftw3.h>

#include <functional>
#include <new>
#include <numeric>
#include <vector>

#include "core/errors.hpp"

namespace wigner::cpu {
namespace {

fftw_complex* as_fftw(Complex* values) { return reinterpret_cast<fftw_complex*>(values); }

}  // namespace

void FftwDeleter::operator()(void* memory) const { fftw_free(memory); }
void FftwDeleter::operator()(fftw_plan_s* plan) const { fftw_destroy_plan(plan); }

void* allocate_aligned(std::size_t bytes) {
  void* const memory = fftw_malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

FftwTransform::FftwTransform(std::span<const Index> shape, Index batch) {
  const std::vector<int> lengths(shape.begin(), shape.end());
  const int rank = static_cast<int>(lengths.size());
  const int count = static_cast<int>(batch);
  const int size = std::accumulate(lengths.begin(), lengths.end(), 1, std::multiplies());
  const int modes = size / lengths.back() * (lengths.back() / 2 + 1);
  const AlignedArray<Real> values(batch * size);
  const AlignedArray<Complex> spectrum(batch * modes);

  // A plan that is chosen by timing could round differently from one run to the next.
  constexpr unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
  forward_.reset(fftw_plan_many_dft_r2c(rank, lengths.data(), count, values.data(), nullptr, 1,
                                        size, as_fftw(spectrum.data()), nullptr, 1, modes, flags));
  backward_.reset(fftw_plan_many_dft_c2r(rank, lengths.data(), count, as_fftw(spectrum.data()),
                                         nullptr, 1, modes, values.data(), nullptr, 1, size,
                                         flags));
  if (!forward_ || !backward_) throw RunError("FFTW found no plan for this grid");
}

void FftwTransform::forward(Real* values, Complex* spectrum) const {
  fftw_execute_dft_r2c(forward_.get(), values, as_fftw(spectrum));
}

void FftwTransform::backward(Complex* spectrum, Real* values) const {
  fftw_execute_dft_c2r(backward_.get(), as_fftw(spectrum), values);
}

}  // namespace wigner::cpu
