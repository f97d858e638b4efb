#pragma once

#include <filesystem>
#include <string_view>

namespace wigner {

/// A file that is written under a temporary name and appears whole or not at all.
/// A reader that holds the old file open keeps it.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path destination);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();  ///< Removes the temporary file, if it was not published.

  [[nodiscard]] const std::filesystem::path& destination() const { return destination_; }
  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  /// Makes the temporary file a copy of another.
  void copy_from(const std::filesystem::path& source);

  /// Flushes the temporary file, which must be closed, to the disk and gives it its final name.
  void publish();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
};

/// The final name of a temporary file that a killed process left behind; any other name as it is.
std::string final_name(const std::string& file_name);

void publish_file(const std::filesystem::path& destination, std::string_view content);

}  // namespace wigner
