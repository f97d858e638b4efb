#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace wigner {

/// Runs jobs in order on one thread. While it lives, all calls of HDF5 go through it, so the
/// library need not be thread-safe, and stepping goes on while the disk works.
class BackgroundWriter {
 public:
  /// A job fails without being run if `precondition` throws before it.
  explicit BackgroundWriter(std::function<void()> precondition = nullptr);
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  ~BackgroundWriter();  ///< Finishes the jobs that are queued.

  /// What the queued jobs may hold between them, unless one alone holds more.
  static constexpr std::size_t most_queued_bytes = std::size_t{128} << 20U;

  /// `bytes` is the memory that the job holds. Waits while the queue has no room for it.
  void submit(std::function<void()> job, std::size_t bytes = 0);

  void wait_until_idle();

  /// Whether any job has ever had an error.
  [[nodiscard]] bool has_failed() const;

  /// Throws the first error that a job has had since the last call. Later jobs still run.
  void rethrow_error();

 private:
  struct Job {
    std::function<void()> run;
    std::size_t bytes;
  };

  void work();

  std::function<void()> precondition_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;  ///< The front one stays while it runs.
  std::size_t queued_bytes_ = 0;
  std::exception_ptr error_;
  bool has_failed_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace wigner
