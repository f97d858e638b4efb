#include "outputs/background_writer.hpp"

#include <utility>

namespace wigner {

BackgroundWriter::BackgroundWriter(std::function<void()> precondition)
    : precondition_(std::move(precondition)), thread_([this] { work(); }) {}

BackgroundWriter::~BackgroundWriter() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void BackgroundWriter::submit(std::function<void()> job, std::size_t bytes) {
  constexpr std::size_t bytes_of_any_job = 1024;
  bytes += bytes_of_any_job;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return jobs_.empty() || queued_bytes_ + bytes <= most_queued_bytes; });
  jobs_.push_back({std::move(job), bytes});
  queued_bytes_ += bytes;
  changed_.notify_all();
}

void BackgroundWriter::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return jobs_.empty(); });
}

bool BackgroundWriter::has_failed() const {
  const std::lock_guard lock(mutex_);
  return has_failed_;
}

void BackgroundWriter::rethrow_error() {
  const std::lock_guard lock(mutex_);
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void BackgroundWriter::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const Job& job = jobs_.front();
    lock.unlock();
    std::exception_ptr error;
    try {
      if (precondition_) precondition_();
      job.run();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (!error_) error_ = error;
    has_failed_ = has_failed_ || error != nullptr;
    queued_bytes_ -= job.bytes;
    jobs_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace wigner
