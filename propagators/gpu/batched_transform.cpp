#include "propagators/gpu/batched_transform.hpp"

namespace wigner {
namespace {

/// An even count keeps every batch aligned like a complex number, as cuFFT demands.
Index even_count(Index count) { return std::max<Index>(2, count / 2 * 2); }

}  // namespace

BatchedTransform::BatchedTransform(const FftLayout& layout, double batch_bytes, Precision precision,
                                   gpu::Device& device)
    : count_(layout.count),
      batch_(even_count(
          std::min(count_, static_cast<Index>(batch_bytes) /
                               static_cast<Index>(real_bytes(precision) * layout.size)))) {
  const auto plan = [&] {
    transforms_.clear();
    for (const Index count : {batch_, count_ % batch_}) {
      if (count > 0) transforms_[count] = device.plan_transform(layout.shape, count, precision);
    }
  };
  plan();
  while (batch_ > 2 && static_cast<double>(work_bytes()) > largest_work_in_batches * batch_bytes) {
    batch_ = even_count(batch_ / 2);
    plan();
  }
}

std::size_t BatchedTransform::work_bytes() const {
  std::size_t most = 0;
  for (const auto& [count, transform] : transforms_) most = std::max(most, transform->work_bytes());
  return most;
}

}  // namespace wigner
