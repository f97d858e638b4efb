#include "outputs/queued_file.hpp"

namespace wigner {

void QueuedFile::open(std::function<std::unique_ptr<ResultFile>()> make) {
  writer_.submit([this, make = std::move(make)] {
    file_.reset();
    file_ = make();
  });
}

void QueuedFile::change(std::function<void(ResultFile&)> change, std::size_t bytes) {
  writer_.submit(
      [this, change = std::move(change)] {
        if (!file_) return;
        std::unique_ptr<ResultFile> lost_on_failure = std::move(file_);
        change(*lost_on_failure);
        file_ = std::move(lost_on_failure);
      },
      bytes);
}

void QueuedFile::append(Records records) {
  std::size_t count = records.times.size();
  for (const std::vector<double>& values : records.values) count += values.size();
  change([records = std::move(records)](ResultFile& file) { file.append(records); },
         count * sizeof(double));
}

void QueuedFile::read(std::function<void(const Hdf5File&)> reader) {
  change([](ResultFile& file) { file.hdf5().flush(); });
  writer_.submit([this, reader = std::move(reader)] {
    if (file_) reader(file_->hdf5());
  });
}

void QueuedFile::publish() {
  change([](ResultFile& file) { file.hdf5().publish(); });
  discard();
}

void QueuedFile::publish_if_all_is_well() {
  change([this](ResultFile& file) {
    if (!writer_.has_failed()) file.hdf5().publish();
  });
  discard();
}

void QueuedFile::discard() {
  writer_.submit([this] { file_.reset(); });
}

}  // namespace wigner
