#pragma once

#include "outputs/background_writer.hpp"
#include "outputs/result_file.hpp"

namespace wigner {

/// A result file that lives on the writer's thread. Each call only queues its work, so the writer
/// must have finished before this goes. Once a change has failed, the file is never published.
class QueuedFile {
 public:
  explicit QueuedFile(BackgroundWriter& writer) : writer_(writer) {}

  void open(std::function<std::unique_ptr<ResultFile>()> make) {
    writer_.submit([this, make = std::move(make)] {
      file_.reset();
      file_ = make();
    });
  }

  /// `bytes` is the memory that the change holds.
  void change(std::function<void(ResultFile&)> change, std::size_t bytes = 0) {
    writer_.submit(
        [this, change = std::move(change)] {
          if (!file_) return;
          std::unique_ptr<ResultFile> lost_on_failure = std::move(file_);
          change(*lost_on_failure);
          file_ = std::move(lost_on_failure);
        },
        bytes);
  }
  void append(Records records) {
    std::size_t count = records.times.size();
    for (const std::vector<double>& values : records.values) count += values.size();
    change([records = std::move(records)](ResultFile& file) { file.append(records); },
           count * sizeof(double));
  }

  /// Shows the file as it is on the disk. If the reader fails, the file itself stays whole.
  void read(std::function<void(const Hdf5File&)> reader) {
    change([](ResultFile& file) { file.hdf5().flush(); });
    writer_.submit([this, reader = std::move(reader)] {
      if (file_) reader(file_->hdf5());
    });
  }

  void publish() {
    change([](ResultFile& file) { file.hdf5().publish(); });
    discard();
  }

  /// Only if no job of the writer has failed, for a file that counts the rows of others.
  void publish_if_all_is_well() {
    change([this](ResultFile& file) {
      if (!writer_.has_failed()) file.hdf5().publish();
    });
    discard();
  }

  void discard() {
    writer_.submit([this] { file_.reset(); });
  }

 private:
  BackgroundWriter& writer_;
  std::unique_ptr<ResultFile> file_;
};

}  // namespace wigner
