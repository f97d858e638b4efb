// A fortified _longjmp refuses to jump to another stack.
#undef _FORTIFY_SOURCE

#include "tests/emulator/fibres.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "propagators/gpu/arguments.hpp"
#include "tests/emulator/cuda_on_host.hpp"

namespace wigner::emulator {

LaunchIndex current_thread;
LaunchIndex current_block;

namespace {

constexpr std::size_t stack_bytes = std::size_t{64} * 1024;
constexpr unsigned warp_size = kernels::warp_size;

enum class Waiting : std::uint8_t { not_at_all, for_warp, for_block, for_cluster, finished };

struct Fibre {
  std::jmp_buf resume{};
  std::vector<char> stack = std::vector<char>(stack_bytes);
  Waiting waiting = Waiting::not_at_all;
  double value = 0;    ///< Into a sum over the warp, and out of it.
  unsigned apart = 1;  ///< Of the lanes in that sum.
};

struct Block {
  std::vector<Fibre> fibres;
  std::vector<long double> shared;  ///< Of the type with the strictest alignment.
};

struct Cluster {
  Kernel kernel = nullptr;
  const void* arguments = nullptr;
  std::vector<Block> blocks;
  std::jmp_buf scheduler{};
};

Cluster cluster;
Block* block = nullptr;

/// Not swapcontext, which makes a system call each time.
[[gnu::noinline]] void switch_stacks(std::jmp_buf& from, std::jmp_buf& to) {
  if (_setjmp(from) == 0) _longjmp(to, 1);
}

void wait(Waiting reason) {
  Fibre& fibre = block->fibres[current_thread.x];
  fibre.waiting = reason;
  switch_stacks(fibre.resume, cluster.scheduler);
}

void thread_main() {
  while (true) {
    wait(Waiting::finished);
    cluster.kernel(cluster.arguments);
  }
}

/// Runs the current thread's fibre on its own stack, up to its first wait.
void start_fibre() {
  std::vector<char>& stack = block->fibres[current_thread.x].stack;
  ucontext_t context{};
  getcontext(&context);
  context.uc_stack = {.ss_sp = stack.data(), .ss_flags = 0, .ss_size = stack.size()};
  makecontext(&context, thread_main, 0);
  if (_setjmp(cluster.scheduler) == 0) setcontext(&context);
}

bool all_are(std::span<const Fibre> fibres, Waiting waiting) {
  return std::ranges::all_of(fibres, [&](const Fibre& fibre) { return fibre.waiting == waiting; });
}

/// Runs one warp as far as it can go without the others.
void run_warp(unsigned first_thread, bool reversed) {
  const std::span<Fibre> warp = std::span(block->fibres).subspan(first_thread, warp_size);
  while (true) {
    for (unsigned i = 0; i < warp_size; ++i) {
      current_thread.x = first_thread + (reversed ? warp_size - 1 - i : i);
      switch_stacks(cluster.scheduler, block->fibres[current_thread.x].resume);
    }
    if (!all_are(warp, Waiting::for_warp)) return;
    std::array<double, warp_size> sums{};
    for (unsigned i = 0; i < warp_size; ++i) sums[i % warp[i].apart] += warp[i].value;
    for (unsigned i = 0; i < warp_size; ++i) warp[i].value = sums[i % warp[i].apart];
  }
}

/// Runs the current block as far as it can go without the others, and returns what it waits for.
Waiting run_block() {
  const bool reversed = current_block.x % 2 == 1;
  const auto warps = static_cast<unsigned>(block->fibres.size() / warp_size);
  do {
    for (unsigned i = 0; i < warps; ++i)
      run_warp((reversed ? warps - 1 - i : i) * warp_size, reversed);
  } while (all_are(block->fibres, Waiting::for_block));
  const Waiting waiting = block->fibres.front().waiting;
  if (waiting == Waiting::for_warp || !all_are(block->fibres, waiting)) {
    throw std::logic_error("the threads of a block do not meet at the same barrier");
  }
  return waiting;
}

void poison_shared_memory() {
  constexpr unsigned char poison = 0xff;  // NaN in either precision.
  std::memset(block->shared.data(), poison, block->shared.size() * sizeof(long double));
}

void run_cluster(unsigned number) {
  const auto size = static_cast<unsigned>(cluster.blocks.size());
  for (bool is_first = true;; is_first = false) {
    unsigned finished = 0;
    for (unsigned i = 0; i < size; ++i) {
      const unsigned rank = number % 2 == 1 ? size - 1 - i : i;
      block = &cluster.blocks[rank];
      current_block.x = number * size + rank;
      if (is_first) poison_shared_memory();
      if (run_block() != Waiting::finished) continue;
      poison_shared_memory();
      ++finished;
    }
    if (finished == size) return;
    if (finished > 0)
      throw std::logic_error("the blocks of a cluster do not meet at the same barrier");
  }
}

}  // namespace

void block_barrier() { wait(Waiting::for_block); }

void barrier_over_cluster() { wait(Waiting::for_cluster); }

double sum_over_warp(double value, int apart) {
  block->fibres[current_thread.x].apart = apart;
  block->fibres[current_thread.x].value = value;
  wait(Waiting::for_warp);
  return block->fibres[current_thread.x].value;
}

void* dynamic_shared_memory() { return block->shared.data(); }

void* same_place_in_block(unsigned rank, void* own) {
  const auto start_of = [](Block& which) { return reinterpret_cast<char*>(which.shared.data()); };
  return start_of(cluster.blocks.at(rank)) + (static_cast<char*>(own) - start_of(*block));
}

void run_kernel(Kernel kernel, const gpu::Launch& launch, const void* arguments) {
  if (launch.blocks < 1 || launch.blocks % launch.blocks_in_a_cluster != 0 ||
      launch.threads % warp_size != 0 || launch.threads > 1024) {
    throw std::logic_error("a GPU would refuse this launch");
  }
  cluster.kernel = kernel;
  cluster.arguments = arguments;
  cluster.blocks.resize(launch.blocks_in_a_cluster);
  for (Block& each : cluster.blocks) {
    block = &each;
    block->fibres.resize(launch.threads);
    block->shared.resize(launch.shared_bytes / sizeof(long double) + 1);
    for (current_thread.x = 0; current_thread.x < block->fibres.size(); ++current_thread.x)
      start_fibre();
  }
  for (unsigned number = 0; number < launch.blocks / launch.blocks_in_a_cluster; ++number)
    run_cluster(number);
}

}  // namespace wigner::emulator
