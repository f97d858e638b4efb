#include "propagators/device/cuda/cuda.hpp"

namespace wigner::gpu {
namespace {

class CudaCopyQueue final : public CopyQueue {
 public:
  CudaCopyQueue(cudaStream_t kernels, std::string card)
      : kernels_(kernels), card_(std::move(card)) {
    // NCCL's own kernels must get a multiprocessor while a pass fills the card.
    int lowest = 0;
    int highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "cudaDeviceGetStreamPriorityRange");
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest),
          "cudaStreamCreate");
    copies_.reset(stream);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreate");
    event_.reset(event);
  }

  void follow_kernels() override { order(kernels_, copies_.get()); }
  void precede_kernels() override { order(copies_.get(), kernels_); }
  void synchronize() override { check(cudaStreamSynchronize(copies_.get()), "an exchange"); }

  void copy(Rows to, Rows from, std::size_t bytes, std::size_t rows) override {
    check(rows == 1 ? cudaMemcpyAsync(to.first, from.first, bytes, cudaMemcpyDefault, copies_.get())
                    : cudaMemcpy2DAsync(to.first, to.pitch, from.first, from.pitch, bytes, rows,
                                        cudaMemcpyDefault, copies_.get()),
          "a copy for an exchange");
  }

  AllToAll connect_by_nccl(Processes& processes) override {
    return nccl_all_to_all(processes, card_, copies_.get());
  }

 private:
  void order(cudaStream_t earlier, cudaStream_t later) {
    check(cudaEventRecord(event_.get(), earlier), "cudaEventRecord");
    check(cudaStreamWaitEvent(later, event_.get()), "cudaStreamWaitEvent");
  }

  cudaStream_t kernels_;
  std::string card_;
  Stream copies_;
  Event event_;
};

}  // namespace

std::unique_ptr<CopyQueue> make_cuda_copy_queue(cudaStream_t kernels, std::string card) {
  return std::make_unique<CudaCopyQueue>(kernels, std::move(card));
}

}  // namespace wigner::gpu
