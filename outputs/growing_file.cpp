#include "outputs/growing_file.hpp"

#include "hdf5/reader.hpp"
#include "outputs/run_directory.hpp"

namespace wigner {
namespace {

namespace fs = std::filesystem;

/// A write to HDF5 costs as much as a small step, so short rows go in blocks.
constexpr Index values_in_a_block = 1 << 16;

}  // namespace

std::vector<StoredRows> find_rows(const fs::path& path, Index count) {
  std::vector<StoredRows> parts;
  for (Index row = 0; row < count; row += parts.back().count) {
    const fs::path part = row == 0 ? path : supplement_of(path, row);
    const Index rows = row == 0 || fs::exists(part) ? Hdf5Reader(part).rows() : 0;
    if (rows == 0) {
      throw ReadError(fmt::format("it ends before the checkpoint, and no {} goes on from there",
                                  supplement_of(path, row).filename().string()));
    }
    parts.push_back({part, std::min(rows, count - row)});
  }
  return parts;
}

GrowingFile::GrowingFile(BackgroundWriter& writer, fs::path path, const Provenance& provenance,
                         const Grid& grid, std::vector<Quantity> quantities, Index kept_rows)
    : writer_(writer),
      path_(std::move(path)),
      provenance_(provenance),
      grid_(grid),
      quantities_(std::move(quantities)),
      rows_(kept_rows) {
  for (const Quantity& quantity : quantities_) values_in_a_row_ += quantity.values_on(grid);
  file_.open([this] { return create(path_); });
  file_.change([this, kept_rows](ResultFile& file) { restore(kept_rows, file); });
}

std::unique_ptr<ResultFile> GrowingFile::create(const fs::path& path) const {
  return std::make_unique<ResultFile>(path, provenance_, grid_, quantities_, Hdf5File::unlimited);
}

void GrowingFile::restore(Index rows, ResultFile& file) const {
  fs::path source = path_;
  try {
    for (const StoredRows& part : find_rows(path_, rows)) {
      source = part.path;
      copy_rows(source, 0, part.count, file);
    }
  } catch (const ReadError& error) {
    throw RunError(fmt::format(
        "cannot resume from {}: {}. Restore it from a copy, or start anew with --overwrite",
        source.string(), error.what()));
  }
}

void GrowingFile::copy_rows(const fs::path& source, Index first, Index count,
                            ResultFile& destination) const {
  const Hdf5Reader reader(source);
  const Index block = 1 + values_in_a_block / values_in_a_row_;
  for (Index done = 0; done < count; done += block) {
    destination.append(reader.records(quantities_, first + done, std::min(block, count - done)));
  }
}

void GrowingFile::append(const Records& records) {
  unsent_.append(records);
  rows_ += std::ssize(records.times);
  if (std::ssize(unsent_.times) * values_in_a_row_ >= values_in_a_block) send();
}

void GrowingFile::send() {
  if (!unsent_.times.empty()) file_.append(std::exchange(unsent_, {}));
}

double GrowingFile::bytes() const {
  return static_cast<double>(rows_) * static_cast<double>(values_in_a_row_) * sizeof(double);
}

bool GrowingFile::is_due() const { return clock_.is_due(bytes(), stopwatch_.seconds()); }

void GrowingFile::publish_copy(AddAttributes add_attributes) {
  send();
  safe_rows_ = rows_;
  clock_.note_queued();
  file_.read(
      [this, add_attributes = std::move(add_attributes), bytes = bytes()](const Hdf5File& file) {
        const double start = stopwatch_.seconds();
        Hdf5File copy = file.copy();
        if (add_attributes) add_attributes(copy);
        copy.publish();
        clock_.note_copied(bytes, start, stopwatch_.seconds());
        remove_supplements();
      });
}

void GrowingFile::make_safe(AddAttributes add_attributes) {
  if (safe_rows_ == 0 || is_due()) publish_copy(std::move(add_attributes));
  if (safe_rows_ == rows_) return;
  send();
  file_.read([this, first = safe_rows_, count = rows_ - safe_rows_](const Hdf5File& file) {
    const std::unique_ptr<ResultFile> supplement = create(supplement_of(path_, first));
    copy_rows(file.temporary_path(), first, count, *supplement);
    supplement->hdf5().publish();
  });
  safe_rows_ = rows_;
}

void GrowingFile::close(AddAttributes add_attributes) {
  send();
  file_.change([this, add_attributes = std::move(add_attributes)](ResultFile& file) {
    if (add_attributes) add_attributes(file.hdf5());
    file.hdf5().publish();
    remove_supplements();
  });
  file_.discard();
}

void GrowingFile::remove_supplements() const {
  for (const fs::path& supplement : supplements_of(path_)) fs::remove(supplement);
}

}  // namespace wigner
