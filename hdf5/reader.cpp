#include "hdf5/reader.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <set>

#include "hdf5/library.hpp"

namespace wigner {
namespace {

using hdf5::Handle;

constexpr std::size_t longest_name = 256;  ///< As in netCDF.

template <class Status>
Status check(Status status) {
  if (status < 0) throw ReadError(hdf5::last_error());
  return status;
}

Handle open_file(const std::filesystem::path& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    throw ReadError(error ? error.message() : "it is not a file");
  }
  const hdf5::Lock lock;
  check(hdf5::start_library());
  // A file never changes once it has its name, and some cluster file systems refuse locks.
  const Handle access(check(H5Pcreate(H5P_FILE_ACCESS)), H5Pclose);
  check(H5Pset_file_locking(access, false, true));
  hid_t file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
  // Where h5py shares the library and has the file open, HDF5 wants the same locking from us.
  if (file < 0) file = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  if (file < 0) throw ReadError(fmt::format("HDF5 cannot open it ({})", hdf5::last_error()));
  return {file, H5Fclose};
}

Handle open_scalar(hid_t owner, const char* name) {
  Handle attribute(check(H5Aopen(owner, name, H5P_DEFAULT)), H5Aclose);
  const Handle space(check(H5Aget_space(attribute)), H5Sclose);
  if (check(H5Sget_simple_extent_npoints(space)) != 1) {
    throw ReadError(fmt::format("its attribute {} is not one value", name));
  }
  return attribute;
}

/// Text of variable length lies in HDF5's global heap, which alone has no checksum, and one wrong
/// bit there can crash or hang the library. So a child process reads all attributes first.
bool can_read_attributes(hid_t owner) {
  const pid_t child = check(::fork());
  if (child == 0) {
    constexpr rlimit no_core_file{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core_file);
    ::close(STDERR_FILENO);
    const H5A_operator2_t read = [](hid_t object, const char* name, const H5A_info_t* info, void*) {
      constexpr itimerval seconds{{}, {2, 0}};  // Of the processor, so a slow disk does no harm.
      ::setitimer(ITIMER_PROF, &seconds, nullptr);
      // No Handle, as the child does not own the lock that it has inherited.
      const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
      const hid_t type = H5Aget_type(attribute);
      const herr_t status = H5Aread(attribute, type, std::string(info->data_size, 0).data());
      return std::min({status, H5Tclose(type), H5Aclose(attribute)});
    };
    std::_Exit(H5Aiterate2(owner, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, read, nullptr) < 0 ? 1
                                                                                             : 0);
  }
  int status = 0;
  TEMP_FAILURE_RETRY(::waitpid(child, &status, 0));
  return status == 0;
}

}  // namespace

struct Hdf5Reader::Handles {
  Handle file;
  std::set<hid_t> sound_owners;
  std::map<std::string, Handle> datasets;
};

Hdf5Reader::Hdf5Reader(const std::filesystem::path& path)
    : handles_(new Handles{open_file(path), {}, {}}) {
  if (const double version = number("format_version").value_or(0); version > format_version) {
    throw ReadError(
        fmt::format("it has the format {}, and this program reads up to {}; use a newer wigner_sim",
                    version, format_version));
  }
}

Hdf5Reader::~Hdf5Reader() = default;

std::optional<double> Hdf5Reader::number(const char* attribute) const {
  const hdf5::Lock lock;
  if (!has_attribute(attribute)) return std::nullopt;
  double value = 0;
  check(H5Aread(open_scalar(handles_->file, attribute), H5T_NATIVE_DOUBLE, &value));
  return value;
}

std::optional<std::string> Hdf5Reader::text(const char* attribute,
                                            const std::string& variable) const {
  const hdf5::Lock lock;
  const hid_t owner = variable.empty() ? hid_t{handles_->file} : dataset(variable);
  if (check(H5Aexists(owner, attribute)) == 0) return std::nullopt;
  const Handle opened = open_scalar(owner, attribute);
  const Handle type(check(H5Aget_type(opened)), H5Tclose);
  if (H5Tget_class(type) != H5T_STRING) {
    throw ReadError(fmt::format("its attribute {} is no text", attribute));
  }
  if (check(H5Tis_variable_str(type)) == 0) {
    std::vector<char> characters(H5Tget_size(type) + 1);
    check(H5Aread(opened, type, characters.data()));
    return characters.data();
  }
  if (!handles_->sound_owners.contains(owner) && !can_read_attributes(owner))
    throw ReadError("it is damaged, in its attributes");
  handles_->sound_owners.insert(owner);
  char* characters = nullptr;
  check(H5Aread(opened, type, static_cast<void*>(&characters)));
  const std::unique_ptr<char, herr_t (*)(void*)> owned(characters, H5free_memory);
  return characters == nullptr ? "" : characters;
}

std::optional<double> Hdf5Reader::scalar(const std::string& variable) const {
  const hdf5::Lock lock;
  if (!has(variable) || !shape(variable).empty()) return std::nullopt;
  double value = 0;
  check(H5Dread(dataset(variable), H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value));
  return value;
}

bool Hdf5Reader::has_attribute(const char* attribute) const {
  const hdf5::Lock lock;
  return check(H5Aexists(handles_->file, attribute)) > 0;
}

bool Hdf5Reader::has(const std::string& variable) const {
  const hdf5::Lock lock;
  return check(H5Lexists(handles_->file, variable.c_str(), H5P_DEFAULT)) > 0;
}

hid_t Hdf5Reader::dataset(const std::string& name) const {
  auto& [file, sound_owners, datasets] = *handles_;
  if (!datasets.contains(name)) {
    if (!has(name)) throw ReadError("it has no variable " + name);
    datasets.emplace(name, Handle(check(H5Dopen2(file, name.c_str(), H5P_DEFAULT)), H5Dclose));
  }
  return datasets.at(name);
}

std::vector<Index> Hdf5Reader::shape(const std::string& variable) const {
  const hdf5::Lock lock;
  const Handle space(check(H5Dget_space(dataset(variable))), H5Sclose);
  std::vector<hsize_t> shape(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return {shape.begin(), shape.end()};
}

std::vector<std::string> Hdf5Reader::variables() const {
  const hdf5::Lock lock;
  H5G_info_t group{};
  check(H5Gget_info(handles_->file, &group));
  std::vector<std::string> names;
  for (hsize_t link = 0; link < group.nlinks; ++link) {
    std::array<char, longest_name> name{};
    check(H5Lget_name_by_idx(handles_->file, ".", H5_INDEX_NAME, H5_ITER_INC, link, name.data(),
                             name.size(), H5P_DEFAULT));
    names.emplace_back(name.data());
  }
  return names;
}

std::string Hdf5Reader::dimension_name(const std::string& variable, unsigned dimension) const {
  const hdf5::Lock lock;
  std::array<char, longest_name> name{};
  if (check(H5DSget_num_scales(dataset(variable), dimension)) == 0) {
    check(H5DSget_label(dataset(variable), dimension, name.data(), name.size()));
    return name.data();
  }
  const H5DS_iterate_t take_first = [](hid_t, unsigned, hid_t scale, void* text) -> herr_t {
    return H5Iget_name(scale, static_cast<char*>(text), longest_name) < 0 ? -1 : 1;
  };
  check(H5DSiterate_scales(dataset(variable), dimension, nullptr, take_first, name.data()));
  return std::filesystem::path(name.data()).filename();
}

std::vector<double> Hdf5Reader::numbers(const std::string& variable, const char* attribute) const {
  const hdf5::Lock lock;
  if (check(H5Aexists(dataset(variable), attribute)) == 0) return {};
  const Handle opened(check(H5Aopen(dataset(variable), attribute, H5P_DEFAULT)), H5Aclose);
  const Handle space(check(H5Aget_space(opened)), H5Sclose);
  std::vector<double> values(check(H5Sget_simple_extent_npoints(space)));
  if (H5Aread(opened, H5T_NATIVE_DOUBLE, values.data()) < 0) {
    throw ReadError(fmt::format("the attribute {} of its {} is no number", attribute, variable));
  }
  return values;
}

Hdf5Reader::Element Hdf5Reader::element(const std::string& variable) const {
  const hdf5::Lock lock;
  const Handle type(check(H5Dget_type(dataset(variable))), H5Tclose);
  const H5T_class_t kind = H5Tget_class(type);
  if (kind != H5T_INTEGER && kind != H5T_FLOAT) {
    throw ReadError(fmt::format("its {} does not hold real numbers", variable));
  }
  return {.is_integer = kind == H5T_INTEGER, .bytes = H5Tget_size(type)};
}

double Hdf5Reader::fill_value(const std::string& variable) const {
  const hdf5::Lock lock;
  const Handle creation(check(H5Dget_create_plist(dataset(variable))), H5Pclose);
  H5D_fill_value_t kind{};
  check(H5Pfill_value_defined(creation, &kind));
  double value = 0;
  if (kind == H5D_FILL_VALUE_USER_DEFINED)
    check(H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &value));
  return value;
}

std::vector<double> Hdf5Reader::read_box(const std::string& variable,
                                         const std::vector<Index>& start,
                                         const std::vector<Index>& count) const {
  const hdf5::Lock lock;
  const std::vector<hsize_t> offset(start.begin(), start.end());
  const std::vector<hsize_t> size(count.begin(), count.end());
  const Handle in_file(check(H5Dget_space(dataset(variable))), H5Sclose);
  if (!size.empty()) {
    check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, offset.data(), nullptr, size.data(), nullptr));
  }
  const Handle in_memory(
      check(H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr)), H5Sclose);
  std::vector<double> values(check(H5Sget_simple_extent_npoints(in_memory)));
  check(H5Dread(dataset(variable), H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT,
                values.data()));
  return values;
}

std::vector<double> Hdf5Reader::read_all(const std::string& variable) const {
  const std::vector<Index> whole = shape(variable);
  return read_box(variable, std::vector<Index>(whole.size()), whole);
}

void Hdf5Reader::read(const std::string& variable, const std::vector<Index>& start,
                      std::span<double> values) const {
  const hdf5::Lock lock;
  const std::vector<Index> whole = shape(variable);
  if (whole.size() < start.size() || std::ranges::count(whole, 0) > 0) {
    throw ReadError(fmt::format("its {} has another shape", variable));
  }
  const hdf5::Block block(whole, start, values.size());
  const Handle in_file(check(H5Dget_space(dataset(variable))), H5Sclose);
  check(block.select_in(in_file));
  const Handle in_memory(check(block.make_space()), H5Sclose);
  check(H5Dread(dataset(variable), H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT,
                values.data()));
}

Records Hdf5Reader::records(const std::vector<Quantity>& quantities, Index first_row,
                            Index count) const {
  Records records{.times = std::vector<double>(count), .values = {}};
  read("time", {first_row}, records.times);
  for (const Quantity& quantity : quantities) {
    Index size = count;
    for (const Axis axis : quantity.axes) size *= shape(std::string(name_of(axis))).at(0);
    read(quantity.name, {first_row}, records.values.emplace_back(size));
  }
  return records;
}

}  // namespace wigner
