#pragma once

#include "propagators/device/device.hpp"

namespace wigner::slabs {

/// How the processes exchange what lies in one kind of memory.
class Transport {
 public:
  /// For all processes at once, each with its device, or none for main memory. It takes the first
  /// of NCCL, CUDA-aware MPI and pinned memory that they all have, or what WIGNER_SIM_EXCHANGE
  /// says.
  Transport(Processes& all, gpu::Device* own_device);
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  /// Throws an InputError unless WIGNER_SIM_EXCHANGE is unset, or names a way.
  static std::string asked_for();

  Processes& processes;
  gpu::Device* device;
  std::unique_ptr<gpu::CopyQueue> queue;
  gpu::AllToAll all_to_all;
  std::string name;  ///< "NCCL", and so on.

 private:
  void copy_own(std::span<const Bytes> sent, std::span<const Bytes> received) const;
  void directly(std::span<const Bytes> sent, std::span<const Bytes> received) const;
  void through_the_host(std::span<const Bytes> sent, std::span<const Bytes> received) const;

  gpu::Memory pinned_;
};

}  // namespace wigner::slabs
