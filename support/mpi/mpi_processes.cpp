// Every call is one that does not block, followed by `wait`, so that the first process can learn of
// a failure wherever it stands, and an idle one can sleep.

#include <mpi.h>
#include <unistd.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <numeric>
#include <optional>
#include <thread>
#include <utility>

#include "support/processes.hpp"
#include "support/stopwatch.hpp"

namespace wigner {
namespace {

enum Tag : std::uint8_t { data_tag, error_tag, signal_tag };

/// MPI counts in an int.
constexpr std::size_t most_bytes = std::size_t{1} << 30;

/// Data moves only while both sides poll, so a wait for that spins far longer than any other.
constexpr double seconds_to_spin = 2e-4;
constexpr double seconds_to_spin_for_data = 0.5;
constexpr double longest_sleep = 5e-3;

void check(int code, const char* call) {
  if (code == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  if (MPI_Error_string(code, text.data(), &length) != MPI_SUCCESS) length = 0;
  throw RunError(std::string(call) + " failed: " + std::string(text.data(), length));
}

bool is_cuda_aware() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  if (MPIX_Query_cuda_support() == 1) return true;
#endif
  const char* const of_cray = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return of_cray != nullptr && std::string_view(of_cray) == "1";
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that `wait` ends requests
class MpiProcesses final : public Processes {
 public:
  MpiProcesses() {
    int level = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level), "MPI_Init_thread");
    if (level < MPI_THREAD_SERIALIZED) throw RunError("this MPI does not allow threads");
    check(MPI_Comm_set_errhandler(all_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    check(MPI_Comm_rank(all_, &rank), "MPI_Comm_rank");
    check(MPI_Comm_size(all_, &count), "MPI_Comm_size");
    MPI_Comm node = MPI_COMM_NULL;
    check(MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node),
          "MPI_Comm_split_type");
    check(MPI_Comm_rank(node, &rank_on_node), "MPI_Comm_rank");
    check(MPI_Comm_size(node, &count_on_node), "MPI_Comm_size");
    check(MPI_Comm_free(&node), "MPI_Comm_free");
    takes_gpu_memory = is_cuda_aware();
  }

  void broadcast(std::string& text) override {
    // Most texts fit the first message.
    struct Head {
      std::size_t size;
      std::array<char, 248> start;
    } head{text.size(), {}};
    const std::lock_guard lock(mutex_);
    text.copy(head.start.data(), head.start.size());
    check(MPI_Ibcast(&head, sizeof head, MPI_BYTE, 0, all_, request()), "MPI_Ibcast");
    wait(seconds_to_spin);
    text.resize(head.size);
    std::memcpy(text.data(), head.start.data(), std::min(head.size, head.start.size()));
    for (std::size_t first = head.start.size(); first < head.size; first += most_bytes) {
      check(MPI_Ibcast(&text[first], part_of(head.size - first), MPI_BYTE, 0, all_, request()),
            "MPI_Ibcast");
    }
    wait(seconds_to_spin_for_data);
  }

  std::vector<std::string> gather(const std::string& own) override {
    const std::lock_guard lock(mutex_);
    const auto size = static_cast<int>(own.size());
    std::vector<int> sizes(count);
    check(MPI_Iallgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, all_, request()),
          "MPI_Iallgather");
    wait(seconds_to_spin);
    std::vector<int> starts(count + 1);
    std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
    std::string joined(starts.back(), ' ');
    check(MPI_Iallgatherv(own.data(), size, MPI_BYTE, joined.data(), sizes.data(), starts.data(),
                          MPI_BYTE, all_, request()),
          "MPI_Iallgatherv");
    wait(seconds_to_spin_for_data);
    std::vector<std::string> texts(count);
    for (int other = 0; other < count; ++other)
      texts[other] = joined.substr(starts[other], sizes[other]);
    return texts;
  }

  void sum(std::span<double> values) override {
    const std::lock_guard lock(mutex_);
    for (std::size_t first = 0; first < values.size(); first += most_bytes) {
      check(MPI_Iallreduce(MPI_IN_PLACE, &values[first], part_of(values.size() - first), MPI_DOUBLE,
                           MPI_SUM, all_, request()),
            "MPI_Iallreduce");
    }
    wait(seconds_to_spin_for_data);
  }

  void all_to_all(std::span<const Bytes> sent, std::span<const Bytes> received) override {
    const std::lock_guard lock(mutex_);
    // Each starts with its neighbour, so that no process gets all messages at once.
    for (int distance = 1; distance < count; ++distance) {
      const int from = (rank + count - distance) % count;
      const int to = (rank + distance) % count;
      start(MPI_Irecv, "MPI_Irecv", from, received[from]);
      start(MPI_Isend, "MPI_Isend", to, sent[to]);
    }
    wait(seconds_to_spin_for_data);
  }

  void leave() override {
    const std::lock_guard lock(mutex_);
    own_signal = nullptr;
    check(MPI_Ibarrier(all_, request()), "MPI_Ibarrier");
    wait(seconds_to_spin);
    check(MPI_Finalize(), "MPI_Finalize");
  }

  void send(int to, Bytes bytes) override {
    const std::lock_guard lock(mutex_);
    start(MPI_Isend, "MPI_Isend", to, bytes);
    wait(seconds_to_spin_for_data);
  }

  void receive(int from, Bytes bytes) override {
    const std::lock_guard lock(mutex_);
    start(MPI_Irecv, "MPI_Irecv", from, bytes);
    wait(seconds_to_spin_for_data);
  }

  /// It is short enough to go out before the first asks for it.
  void report(const std::string& error) override {
    constexpr std::size_t longest = 1000;
    const std::lock_guard lock(mutex_);
    check(MPI_Send(error.data(), static_cast<int>(std::min(error.size(), longest)), MPI_BYTE, 0,
                   error_tag, all_),
          "MPI_Send");
  }

  int signal_of_others() override {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    // A wait that was cut short has left requests whose memory is gone.
    if (lock && requests_.empty()) take_signals();
    return signal_;
  }

  [[noreturn]] void abort(ExitStatus status) override {
    MPI_Abort(all_, static_cast<int>(status));
    ::_exit(static_cast<int>(status));  // Only if that has failed.
  }

 private:
  static int part_of(std::size_t left) { return static_cast<int>(std::min(left, most_bytes)); }

  MPI_Request* request() { return &requests_.emplace_back(); }

  void start(auto transfer, const char* name, int other, Bytes bytes) {
    for (std::size_t first = 0; first < bytes.count; first += most_bytes) {
      check(transfer(bytes.address + first, part_of(bytes.count - first), MPI_BYTE, other, data_tag,
                     all_, request()),
            name);
    }
  }

  /// The sender and the text, if such a message has come.
  std::optional<std::pair<int, std::string>> take(Tag tag) {
    int has_come = 0;
    int size = 0;
    MPI_Status status;
    check(MPI_Iprobe(MPI_ANY_SOURCE, tag, all_, &has_come, &status), "MPI_Iprobe");
    if (has_come == 0) return std::nullopt;
    check(MPI_Get_count(&status, MPI_BYTE, &size), "MPI_Get_count");
    std::string text(size, ' ');
    check(MPI_Recv(text.data(), size, MPI_BYTE, status.MPI_SOURCE, tag, all_, MPI_STATUS_IGNORE),
          "MPI_Recv");
    return std::pair{status.MPI_SOURCE, text};
  }

  void take_signals() {
    while (const auto message = take(signal_tag)) signal_ = std::stoi(message->second);
  }

  void pass_on_news() {
    if (rank == 0) {
      take_signals();
      if (const auto error = take(error_tag))
        throw RunError("process " + std::to_string(error->first) + ": " + error->second);
    } else if (own_signal != nullptr && *own_signal != 0) {
      const std::string text = std::to_string(*std::exchange(own_signal, nullptr));
      check(MPI_Send(text.data(), static_cast<int>(text.size()), MPI_BYTE, 0, signal_tag, all_),
            "MPI_Send");
    }
  }

  void wait(double spinning) {
    for (const Stopwatch waiting;;) {
      pass_on_news();
      int is_done = 0;
      check(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &is_done,
                        MPI_STATUSES_IGNORE),
            "MPI_Testall");
      if (is_done != 0) break;
      const double seconds = waiting.seconds();
      seconds < spinning ? std::this_thread::yield()
                         : std::this_thread::sleep_for(std::chrono::duration<double>(
                               std::min(seconds / 16, longest_sleep)));
    }
    requests_.clear();
  }

  MPI_Comm all_ = MPI_COMM_WORLD;
  std::mutex mutex_;
  std::vector<MPI_Request> requests_;
  std::atomic<int> signal_ = 0;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

}  // namespace
}  // namespace wigner

/// The caller owns it.
extern "C" [[gnu::visibility("default")]] wigner::Processes* wigner_join_processes() {
  return new wigner::MpiProcesses;
}
