#include "propagators/cpu/fftw_transform.hpp"

#include <fftw3.h>

#include <functional>
#include <map>
#include <mutex>
#include <new>
#include <numeric>

#include "support/errors.hpp"

namespace wigner::cpu {
namespace {

std::recursive_mutex planner_mutex;  ///< Of FFTW, only `execute` is thread-safe.

fftw_complex* as_fftw(std::complex<double>* values) {
  return reinterpret_cast<fftw_complex*>(values);
}

}  // namespace

void FftwDeleter::operator()(void* memory) const { fftw_free(memory); }
void FftwDeleter::operator()(fftw_plan_s* plan) const {
  const std::lock_guard lock(planner_mutex);
  fftw_destroy_plan(plan);
}

void* allocate_aligned(std::size_t bytes) {
  void* const memory = fftw_malloc(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

template <class Value>
FftwTransform<Value>::FftwTransform(std::span<const Index> shape, Index batch) {
  constexpr bool is_real = std::is_same_v<Value, double>;
  const std::vector<int> lengths(shape.begin(), shape.end());
  // A short plan takes far longer to make than to use.
  constexpr std::size_t most_kept = 256;
  static auto* const kept =
      new std::map<std::pair<std::vector<int>, Index>, FftwTransform>;  // Threads may outlive main.
  const std::lock_guard lock(planner_mutex);
  if (const auto known = kept->find({lengths, batch}); known != kept->end()) {
    *this = known->second;
    return;
  }
  const int size = std::accumulate(lengths.begin(), lengths.end(), 1, std::multiplies());
  const int modes = is_real ? size / lengths.back() * (lengths.back() / 2 + 1) : size;
  const SliceBuffers<Value> buffers(batch * size, batch * modes);
  Value* const values = buffers.values.data();
  auto* const spectrum = as_fftw(buffers.spectrum.data());

  const auto plan = [&](auto make, auto* from, int from_size, auto* to, int to_size, auto... sign) {
    // A plan that is chosen by timing could round differently from one run to the next.
    return std::unique_ptr<fftw_plan_s, FftwDeleter>(make(
        static_cast<int>(lengths.size()), lengths.data(), static_cast<int>(batch), from, nullptr, 1,
        from_size, to, nullptr, 1, to_size, sign..., FFTW_ESTIMATE | FFTW_DESTROY_INPUT));
  };
  if constexpr (is_real) {
    forward_ = plan(fftw_plan_many_dft_r2c, values, size, spectrum, modes);
    backward_ = plan(fftw_plan_many_dft_c2r, spectrum, modes, values, size);
  } else {
    forward_ = plan(fftw_plan_many_dft, as_fftw(values), size, spectrum, modes, FFTW_FORWARD);
    backward_ = plan(fftw_plan_many_dft, spectrum, modes, as_fftw(values), size, FFTW_BACKWARD);
  }
  if (!forward_ || !backward_) throw RunError("FFTW found no plan for this grid");
  if (kept->size() == most_kept) kept->clear();
  kept->emplace(std::pair{lengths, batch}, *this);
}

template <class Value>
void FftwTransform<Value>::forward(Value* values, Complex* spectrum) const {
  if constexpr (std::is_same_v<Value, double>) {
    fftw_execute_dft_r2c(forward_.get(), values, as_fftw(spectrum));
  } else {
    fftw_execute_dft(forward_.get(), as_fftw(values), as_fftw(spectrum));
  }
}

template <class Value>
void FftwTransform<Value>::backward(Complex* spectrum, Value* values) const {
  if constexpr (std::is_same_v<Value, double>) {
    fftw_execute_dft_c2r(backward_.get(), as_fftw(spectrum), values);
  } else {
    fftw_execute_dft(backward_.get(), as_fftw(spectrum), as_fftw(values));
  }
}

template class FftwTransform<double>;
template class FftwTransform<std::complex<double>>;

}  // namespace wigner::cpu
