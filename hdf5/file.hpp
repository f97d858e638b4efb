#pragma once

#include <memory>
#include <utility>

#include "core/grid.hpp"
#include "support/atomic_file.hpp"

namespace wigner {

namespace hdf5 {
class Handle;
}

/// An HDF5 file that is also a netCDF-4 file, so that xarray opens it with either engine: one
/// group, a dimension scale on every axis, creation order tracked, and the format of HDF5 1.8. It
/// appears under its name only when published. Every failure is a RunError that names it.
class Hdf5File {
 public:
  /// An array in this file.
  enum class Dataset : std::size_t {};

  enum class Element : std::uint8_t { float64, float32, integer, text };

  /// For the length of a dimension that grows as rows are written.
  static constexpr Index unlimited = -1;

  /// For a program of our own, before any other call of HDF5. At exit the library would try again
  /// to close a file that a full disk has failed, and crash.
  static void skip_clean_up_at_exit();

  explicit Hdf5File(std::filesystem::path path);
  Hdf5File(const Hdf5File&) = delete;
  Hdf5File& operator=(const Hdf5File&) = delete;
  ~Hdf5File();

  void set_integer(const char* name, std::int32_t value);
  void set_real(const char* name, double value);
  void set_label(const char* name, std::string_view ascii);  ///< Short, and of fixed length.
  void set_text(const char* name, const std::string& utf8);  ///< Of any length.
  void set_label(Dataset dataset, const char* name, std::string_view ascii);

  /// A dimension, and the array of its coordinates.
  Dataset add_dimension(const std::string& name, const std::string& long_name, Index length,
                        Element element = Element::float64);

  /// Only the first of its dimensions may be unlimited.
  Dataset add_variable(const std::string& name, const std::string& long_name,
                       std::span<const Dataset> dimensions, Element element = Element::float64);

  /// A variable with no dimensions.
  void add_scalar(const std::string& name, const std::string& long_name, double value);

  /// Writes a block that starts at `start` and spans the whole of any further dimensions. Its
  /// length along the last index of `start` follows from the number of values.
  void write(Dataset dataset, const std::vector<Index>& start, std::span<const double> values);

  /// All of an array of texts.
  void write(Dataset dataset, const std::vector<std::string>& texts);

  void flush();

  /// Where this process can read it once it is flushed.
  [[nodiscard]] const std::filesystem::path& temporary_path() const {
    return atomic_file_.temporary();
  }

  /// The file as it was flushed, to take attributes and be published while this one goes on.
  [[nodiscard]] Hdf5File copy() const;

  void publish();

 private:
  struct Array;

  Hdf5File(std::filesystem::path path, const std::filesystem::path& original);

  [[nodiscard]] hdf5::Handle access() const;

  template <class Status>
  Status check(Status status) const;

  Dataset add_array(const std::string& name, const std::string& long_name, std::vector<Index> shape,
                    Element element);
  [[nodiscard]] hdf5::Handle type_of(Element element) const;
  void set_attribute(std::int64_t owner, const char* name, std::int64_t type, const void* value);
  void set_label_of(std::int64_t owner, const char* name, std::string_view ascii);
  void set_text_of(std::int64_t owner, const char* name, const std::string& utf8);
  Array& array(Dataset dataset);

  AtomicFile atomic_file_;
  std::unique_ptr<hdf5::Handle> file_;
  std::vector<Array> arrays_;
};

}  // namespace wigner
