#pragma once

#include <filesystem>

#include "core/measurements.hpp"
#include "support/errors.hpp"

namespace wigner {

/// Raised only together with a migration for the files of every earlier version.
inline constexpr int format_version = 2;

/// Why a file cannot be read, as a clause. The caller knows what it was needed for.
class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `work`, and makes any ReadError of it an InputError between these words.
auto explaining_read_errors(const std::string& before, const std::string& after, auto work) {
  try {
    return work();
  } catch (const ReadError& error) {
    throw InputError(before + ": " + error.what() + after);
  }
}

/// The root group of an HDF5 file. Every failure is a ReadError.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& path);
  Hdf5Reader(const Hdf5Reader&) = delete;
  Hdf5Reader& operator=(const Hdf5Reader&) = delete;
  ~Hdf5Reader();

  // Attributes. Each is empty if the file has none of that name.
  [[nodiscard]] std::optional<double> number(const char* attribute) const;

  /// Of the file, or of a variable.
  [[nodiscard]] std::optional<std::string> text(const char* attribute,
                                                const std::string& variable = "") const;

  [[nodiscard]] bool has_attribute(const char* attribute) const;
  [[nodiscard]] bool has(const std::string& variable) const;
  [[nodiscard]] std::vector<Index> shape(const std::string& variable) const;

  /// The names of all that the root group holds.
  [[nodiscard]] std::vector<std::string> variables() const;

  /// That of its scale, or else its label. Empty if it has neither.
  [[nodiscard]] std::string dimension_name(const std::string& variable, unsigned dimension) const;

  /// The values of an attribute of a variable. Empty if it has none of that name.
  [[nodiscard]] std::vector<double> numbers(const std::string& variable,
                                            const char* attribute) const;

  struct Element {
    bool is_integer;
    std::size_t bytes;
  };
  /// Throws unless it is a real number.
  [[nodiscard]] Element element(const std::string& variable) const;
  /// What its cells hold until they are written.
  [[nodiscard]] double fill_value(const std::string& variable) const;

  /// Reads a block, as Hdf5File::write writes one.
  void read(const std::string& variable, const std::vector<Index>& start,
            std::span<double> values) const;

  /// Reads `count` cells along each dimension, from `start` on.
  [[nodiscard]] std::vector<double> read_box(const std::string& variable,
                                             const std::vector<Index>& start,
                                             const std::vector<Index>& count) const;

  [[nodiscard]] std::vector<double> read_all(const std::string& variable) const;

  /// Of a variable with no dimensions. Empty if there is none of that name.
  [[nodiscard]] std::optional<double> scalar(const std::string& variable) const;

  /// The length of `time`.
  [[nodiscard]] Index rows() const { return shape("time").at(0); }
  [[nodiscard]] Records records(const std::vector<Quantity>& quantities, Index first_row,
                                Index count) const;

 private:
  struct Handles;

  [[nodiscard]] std::int64_t dataset(const std::string& name) const;

  std::unique_ptr<Handles> handles_;
};

}  // namespace wigner
