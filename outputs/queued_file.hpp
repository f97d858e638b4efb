#pragma once

#include <functional>
#include <memory>

#include "outputs/background_writer.hpp"
#include "outputs/result_file.hpp"

namespace wigner {

/// A result file that lives on the writer's thread. Each call only queues its work, so the writer
/// must have finished before this goes. Once a change has failed, the file is never published.
class QueuedFile {
 public:
  explicit QueuedFile(BackgroundWriter& writer) : writer_(writer) {}

  void open(std::function<std::unique_ptr<ResultFile>()> make);

  /// `bytes` is the memory that the change holds.
  void change(std::function<void(ResultFile&)> change, std::size_t bytes = 0);
  void append(Records records);

  /// Shows the file as it is on the disk. If the reader fails, the file itself stays whole.
  void read(std::function<void(const Hdf5File&)> reader);

  void publish();

  /// Publishes it only if no job of the writer has failed, for a file that vouches for others.
  void publish_if_all_is_well();

  void discard();

 private:
  BackgroundWriter& writer_;
  std::unique_ptr<ResultFile> file_;
};

}  // namespace wigner
