#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace wigner {

/// Runs jobs in order on one thread. All calls of HDF5 go through it, so the library need not be
/// thread-safe, and stepping goes on while the disk works.
class BackgroundWriter {
 public:
  BackgroundWriter();
  BackgroundWriter(const BackgroundWriter&) = delete;
  BackgroundWriter& operator=(const BackgroundWriter&) = delete;
  ~BackgroundWriter();  ///< Finishes the jobs that are queued.

  /// Waits while the queue is full, which bounds the memory that jobs hold.
  void submit(std::function<void()> job);

  void wait_until_idle();

  [[nodiscard]] bool has_error();

  /// Throws the first error that a job has had since the last call. Later jobs still run.
  void rethrow_error();

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;  ///< The front one stays while it runs.
  std::exception_ptr error_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace wigner
