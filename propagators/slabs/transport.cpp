#include "propagators/slabs/transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "support/text.hpp"

namespace wigner::slabs {
namespace {

/// For each direction.
constexpr std::size_t pinned_bytes = 16 << 20;

}  // namespace

std::string Transport::asked_for() {
  const char* const text = std::getenv("WIGNER_SIM_EXCHANGE");
  std::string way = lower_case(text == nullptr ? "" : text);
  if (way.empty() || way == "nccl" || way == "mpi" || way == "staged") return way;
  throw InputError(fmt::format("WIGNER_SIM_EXCHANGE is {:?}; write nccl, mpi or staged", way));
}

Transport::Transport(Processes& all, gpu::Device* own_device)
    : processes(all),
      device(own_device),
      queue(device != nullptr ? device->make_copy_queue() : std::make_unique<gpu::CopyQueue>()),
      all_to_all(std::bind_front(&Transport::directly, this)),
      name("MPI") {
  if (device == nullptr) return;
  std::string way = asked_for();
  processes.broadcast(way);
  const auto refuse = [&](const char* reason) {
    throw InputError(fmt::format("WIGNER_SIM_EXCHANGE is {}, but {}; unset it", way, reason));
  };
  if (way.empty() || way == "nccl") {
    if (gpu::AllToAll by_nccl = queue->connect_by_nccl(processes)) {
      all_to_all = std::move(by_nccl);
      name = "NCCL";
      return;
    }
    if (!way.empty()) refuse("not every process has NCCL and a GPU of its own");
  }
  const bool is_aware =
      std::ranges::count(processes.gather(processes.takes_gpu_memory ? "aware" : ""), "") == 0;
  if (way == "mpi" && !is_aware) refuse("this MPI is not CUDA-aware");
  name = "CUDA-aware MPI";
  if (is_aware && way != "staged") return;
  pinned_ = device->allocate_on_host(2 * pinned_bytes);
  all_to_all = std::bind_front(&Transport::through_the_host, this);
  name = "MPI, staged through pinned memory";
}

void Transport::copy_own(std::span<const Bytes> sent, std::span<const Bytes> received) const {
  const auto [address, count] = sent[processes.rank];
  if (count > 0) queue->copy({received[processes.rank].address}, {address}, count, 1);
}

void Transport::directly(std::span<const Bytes> sent, std::span<const Bytes> received) const {
  queue->synchronize();
  copy_own(sent, received);
  processes.all_to_all(sent, received);
}

/// In rounds, each with the next part of every message.
void Transport::through_the_host(std::span<const Bytes> sent,
                                 std::span<const Bytes> received) const {
  copy_own(sent, received);
  const std::size_t each = pinned_bytes / sent.size();
  const std::size_t longest = std::max(std::ranges::max(sent, {}, &Bytes::count).count,
                                       std::ranges::max(received, {}, &Bytes::count).count);
  auto* const pinned = static_cast<std::byte*>(pinned_.get());
  for (std::size_t done = 0; done < longest; done += each) {
    const auto parts_of = [&](std::span<const Bytes> whole, std::byte* buffer) {
      std::vector<Bytes> parts(whole.size());
      for (int other = 0; other < processes.count; ++other) {
        if (other != processes.rank && whole[other].count > done)
          parts[other] = {buffer + other * each, std::min(each, whole[other].count - done)};
      }
      return parts;
    };
    const std::vector<Bytes> out = parts_of(sent, pinned);
    const std::vector<Bytes> in = parts_of(received, pinned + pinned_bytes);
    for (std::size_t other = 0; other < out.size(); ++other) {
      if (out[other].count > 0)
        queue->copy({out[other].address}, {sent[other].address + done}, out[other].count, 1);
    }
    queue->synchronize();
    processes.all_to_all(out, in);
    for (std::size_t other = 0; other < in.size(); ++other) {
      if (in[other].count > 0)
        queue->copy({received[other].address + done}, {in[other].address}, in[other].count, 1);
    }
  }
}

}  // namespace wigner::slabs
