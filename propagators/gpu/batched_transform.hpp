#pragma once

#include <algorithm>
#include <map>

#include "propagators/device/device.hpp"
#include "propagators/fft_layout.hpp"
#include "propagators/gpu/arguments.hpp"

namespace wigner {

/// cuFFT's work area is about one batch, but several for lengths with a large prime factor. The
/// batches then shrink, to keep it within this many of the size that was asked for.
inline constexpr double largest_work_in_batches = 2;

/// Plans for transforming all the slices of a state, a contiguous batch at a time.
class BatchedTransform {
 public:
  BatchedTransform(const FftLayout& layout, double batch_bytes, gpu::Device& device)
      : count_(layout.count),
        batch_(even_count(std::min(count_, static_cast<Index>(batch_bytes) /
                                               static_cast<Index>(sizeof(double) * layout.size)))) {
    const auto plan = [&] {
      transforms_.clear();
      for (const Index count : {batch_, count_ % batch_}) {
        if (count > 0) transforms_[count] = device.plan_transform(layout.shape, count);
      }
    };
    plan();
    while (batch_ > 2 &&
           static_cast<double>(work_bytes()) > largest_work_in_batches * batch_bytes) {
      batch_ = even_count(batch_ / 2);
      plan();
    }
  }

  [[nodiscard]] Index slices_in_a_batch() const { return batch_; }
  [[nodiscard]] std::size_t work_bytes() const {
    std::size_t most = 0;
    for (const auto& [count, transform] : transforms_)
      most = std::max(most, transform->work_bytes());
    return most;
  }

  /// Calls work(batch, its transform) for each batch in turn.
  template <class Work>
  void for_each_batch(Work work) {
    for (Index first = 0; first < count_; first += batch_) {
      const kernels::Batch batch{first, static_cast<int>(std::min(batch_, count_ - first))};
      work(batch, *transforms_.at(batch.count));
    }
  }

 private:
  /// An even count keeps every batch aligned like a complex number, as cuFFT demands.
  static Index even_count(Index count) { return std::max<Index>(2, count / 2 * 2); }

  Index count_;
  Index batch_;
  std::map<Index, std::shared_ptr<gpu::RealTransform>> transforms_;  ///< By the size of the batch.
};

}  // namespace wigner
