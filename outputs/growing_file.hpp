#pragma once

// The series and the frames of a run that has not ended.
//
// Publishing one takes a copy of it all, which a long run can afford ever more rarely. So a
// checkpoint may instead store the rows since the last copy as a supplement: a file of the same
// form, which goes once those rows are published.

#include "outputs/publishing_clock.hpp"
#include "outputs/queued_file.hpp"
#include "support/stopwatch.hpp"

namespace wigner {

/// Rows that follow each other in one file.
struct StoredRows {
  std::filesystem::path path;
  Index count;
};

/// Where the first rows of a growing file lie: in it, and then in its supplements.
/// Throws a ReadError if some are missing.
std::vector<StoredRows> find_rows(const std::filesystem::path& path, Index count);

/// Like a QueuedFile, it only queues its work.
class GrowingFile {
 public:
  /// Sets the attributes that a file has only once it is published.
  using AddAttributes = std::function<void(Hdf5File&)>;

  /// It starts with the first rows that are stored under this path.
  GrowingFile(BackgroundWriter& writer, std::filesystem::path path, const Provenance& provenance,
              const Grid& grid, std::vector<Quantity> quantities, Index kept_rows);

  [[nodiscard]] Index rows() const { return rows_; }

  void append(const Records& records);

  /// Whether so much time has passed that a copy costs little.
  [[nodiscard]] bool is_due() const;
  void publish_copy(AddAttributes add_attributes = nullptr);

  /// Puts all rows where a kill cannot lose them, by a copy if that is due.
  void make_safe(AddAttributes add_attributes = nullptr);

  /// Publishes the file itself.
  void close(AddAttributes add_attributes = nullptr);

 private:
  [[nodiscard]] double bytes() const;
  [[nodiscard]] std::unique_ptr<ResultFile> create(const std::filesystem::path& path) const;
  void send();
  void restore(Index rows, ResultFile& file) const;
  void copy_rows(const std::filesystem::path& source, Index first, Index count,
                 ResultFile& destination) const;
  void remove_supplements() const;

  BackgroundWriter& writer_;
  std::filesystem::path path_;
  const Provenance& provenance_;
  const Grid& grid_;
  std::vector<Quantity> quantities_;
  Index values_in_a_row_ = 1;

  QueuedFile file_{writer_};
  Records unsent_;
  Index rows_;
  Index safe_rows_ = 0;  ///< 0 until the first copy, which no supplement can do without.
  Stopwatch stopwatch_;
  PublishingClock clock_;
};

}  // namespace wigner
