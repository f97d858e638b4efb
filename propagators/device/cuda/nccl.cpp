#include "propagators/device/cuda/cuda.hpp"

#ifdef WIGNER_HAS_NCCL
#include <nccl.h>

#include <algorithm>
#include <set>

#include "propagators/device/cuda/toolkit_library.hpp"

namespace wigner::gpu {
namespace {

struct Nccl {
  ToolkitLibrary library{"libnccl.so.2"};
  decltype(ncclGetErrorString)* error_string = library["ncclGetErrorString"];
  decltype(ncclGetUniqueId)* get_unique_id = library["ncclGetUniqueId"];
  decltype(ncclCommInitRank)* init_rank = library["ncclCommInitRank"];
  decltype(ncclCommDestroy)* destroy = library["ncclCommDestroy"];
  decltype(ncclGroupStart)* group_start = library["ncclGroupStart"];
  decltype(ncclGroupEnd)* group_end = library["ncclGroupEnd"];
  decltype(ncclSend)* send = library["ncclSend"];
  decltype(ncclRecv)* receive = library["ncclRecv"];

  void check(ncclResult_t result, const char* call) const {
    if (result == ncclSuccess) return;
    throw GpuError(
        fmt::format("{} failed: {}. NCCL_DEBUG=WARN says more, and "
                    "WIGNER_SIM_EXCHANGE=staged does without NCCL",
                    call, error_string(result)));
  }
};

std::shared_ptr<const Nccl> load_nccl() {
  try {
    return std::make_shared<Nccl>();
  } catch (const MissingLibrary&) {
    return nullptr;
  }
}

}  // namespace

AllToAll nccl_all_to_all(Processes& processes, const std::string& card, cudaStream_t stream) {
  const std::vector<std::string> cards = processes.gather(card);
  if (std::set(cards.begin(), cards.end()).size() < cards.size()) return nullptr;
  const std::shared_ptr<const Nccl> nccl = load_nccl();
  if (std::ranges::count(processes.gather(nccl ? "has it" : ""), "") > 0) return nullptr;

  ncclUniqueId id{};
  if (processes.rank == 0) nccl->check(nccl->get_unique_id(&id), "ncclGetUniqueId");
  std::string text(id.internal, sizeof id.internal);
  processes.broadcast(text);
  text.copy(id.internal, sizeof id.internal);
  ncclComm_t opened = nullptr;
  nccl->check(nccl->init_rank(&opened, processes.count, id, processes.rank), "ncclCommInitRank");
  const std::shared_ptr<ncclComm> all(opened, nccl->destroy);

  return [nccl, all, stream](std::span<const Bytes> sent, std::span<const Bytes> received) {
    nccl->check(nccl->group_start(), "ncclGroupStart");
    for (int other = 0; other < std::ssize(sent); ++other) {
      if (const auto [address, count] = sent[other]; count > 0)
        nccl->check(nccl->send(address, count, ncclChar, other, all.get(), stream), "ncclSend");
      if (const auto [address, count] = received[other]; count > 0)
        nccl->check(nccl->receive(address, count, ncclChar, other, all.get(), stream), "ncclRecv");
    }
    nccl->check(nccl->group_end(), "ncclGroupEnd");
  };
}

}  // namespace wigner::gpu
#else
wigner::gpu::AllToAll wigner::gpu::nccl_all_to_all(Processes& /*processes*/,
                                                   const std::string& /*card*/,
                                                   cudaStream_t /*stream*/) {
  return nullptr;
}
#endif
