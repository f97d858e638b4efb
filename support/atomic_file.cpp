#include "support/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <system_error>

#include "support/errors.hpp"

namespace wigner {
namespace {

// The temporary name of NAME is .NAME.0123abcd.part
constexpr std::string_view temporary_suffix = ".part";
constexpr std::size_t tag_length = 9;

[[noreturn]] void fail(const std::filesystem::path& path, int error) {
  throw RunError(
      fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(error)));
}

/// Returns 0 or an errno.
int flush_to_disk(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int error = ::fsync(descriptor) == 0 ? 0 : errno;
  ::close(descriptor);
  return error == EINVAL ? 0 : error;  // EINVAL: this file system has nothing to flush.
}

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path destination)
    : destination_(std::move(destination)), temporary_(destination_) {
  // Random, because processes on different hosts may share the directory.
  temporary_.replace_filename(fmt::format(".{}.{:08x}{}", destination_.filename().string(),
                                          std::random_device{}(), temporary_suffix));
}

AtomicFile::~AtomicFile() { ::unlink(temporary_.c_str()); }

void AtomicFile::copy_from(const std::filesystem::path& source) {
  // std::filesystem::copy_file needs fchmod and sendfile, which some network file systems refuse.
  std::ifstream from(source, std::ios::binary);
  std::ofstream to(temporary_, std::ios::binary);
  std::string block(1 << 18, '\0');
  while (to && from.read(block.data(), std::ssize(block)).gcount() > 0) {
    to.write(block.data(), from.gcount());
  }
  if (to && from.eof()) to.close();
  if (!to || !from.eof()) fail(destination_, errno);
}

void AtomicFile::publish() {
  if (const int error = flush_to_disk(temporary_)) fail(destination_, error);
  if (::rename(temporary_.c_str(), destination_.c_str()) != 0) fail(destination_, errno);
  if (const int error = flush_to_disk(destination_.parent_path() / ".")) fail(destination_, error);
}

std::string final_name(const std::string& file_name) {
  const std::size_t added = 1 + tag_length + temporary_suffix.size();
  const bool temporary = file_name.size() > added && file_name.starts_with('.') &&
                         file_name.ends_with(temporary_suffix);
  return temporary ? file_name.substr(1, file_name.size() - added) : file_name;
}

void publish_file(const std::filesystem::path& destination, std::string_view content) {
  AtomicFile file(destination);
  std::ofstream stream(file.temporary(), std::ios::binary);
  stream << content;
  if (stream) stream.close();
  if (!stream) fail(destination, errno);
  file.publish();
}

}  // namespace wigner
