#pragma once

// The processes that a launcher of MPI has started. Only support/mpi/ knows MPI itself. It is a
// module that is loaded under a launcher, so that a plain run needs no library of MPI.

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/errors.hpp"

namespace wigner {

/// What goes to one process, or comes from it.
struct Bytes {
  std::byte* address = nullptr;
  std::size_t count = 0;
};

/// Rank 0 is "the first". While it waits in any call, it throws the RunError that another reports.
/// One thread at a time may use it, and any other may ask for `signal_of_others`.
class Processes {
 public:
  virtual ~Processes() = default;

  int rank = 0;
  int count = 1;
  int rank_on_node = 0;
  int count_on_node = 1;
  bool takes_gpu_memory = false;  ///< Whether `all_to_all` does, as MPI is CUDA-aware.

  /// While another process waits, it passes this on to the first, once it is not 0.
  const std::atomic<int>* own_signal = nullptr;

  // All processes make these calls, in the same order.

  virtual void broadcast(std::string& text_of_the_first) = 0;
  /// Each gets the texts of all.
  virtual std::vector<std::string> gather(const std::string& own) = 0;
  virtual void sum(std::span<double> values) = 0;
  /// Both have an entry for each rank. It leaves out the own, and any that is empty.
  virtual void all_to_all(std::span<const Bytes> sent, std::span<const Bytes> received) = 0;
  virtual void leave() = 0;

  virtual void send(int to, Bytes bytes) = 0;
  virtual void receive(int from, Bytes bytes) = 0;

  /// For a process other than the first.
  virtual void report(const std::string& error) = 0;
  /// For the first: one that has reached another process, or 0.
  virtual int signal_of_others() = 0;

  /// Ends all processes, wherever they stand.
  [[noreturn]] virtual void abort(ExitStatus status) = 0;
};

/// Null unless a launcher has started several processes with this same command line, or one with
/// WIGNER_SIM_MPI=on. Throws an InputError if it has, and they cannot be joined.
std::unique_ptr<Processes> join_processes(std::span<char* const> arguments);

/// What to tell a user whose launcher has started processes that have not joined. Else empty.
std::string advice_on_joining();

/// Whether this build can join processes.
std::string describe_mpi();

}  // namespace wigner
