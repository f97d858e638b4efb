#include "hdf5/file.hpp"

#include <fmt/format.h>
#include <hdf5_hl.h>

#include "hdf5/library.hpp"
#include "support/errors.hpp"

namespace wigner {
namespace {

// A chunk has between these many values, where the shape allows. HDF5 1.10 refuses any of 4 GiB.
constexpr hsize_t smallest_chunk = 512;
constexpr hsize_t largest_chunk = hsize_t{1} << 20U;

std::vector<hsize_t> chunk_shape(const std::vector<Index>& shape) {
  std::vector<hsize_t> chunk(shape.size());
  hsize_t values = 1;
  for (std::size_t i = shape.size() - 1; i > 0; --i) {
    chunk[i] = std::min<hsize_t>(shape[i], largest_chunk / values);
    values *= chunk[i];
  }
  chunk.front() = std::max<hsize_t>(1, smallest_chunk / values);
  return chunk;
}

using hdf5::Handle;

}  // namespace

struct Hdf5File::Array {
  Handle handle;
  std::vector<Index> shape;
};

template <class Status>
Status Hdf5File::check(Status status) const {
  if (status >= 0) return status;
  throw RunError(
      fmt::format("cannot write {}: {}", atomic_file_.destination().string(), hdf5::last_error()));
}

Hdf5File::Hdf5File(std::filesystem::path path) : atomic_file_(std::move(path)) {
  const hdf5::Lock lock;
  check(hdf5::start_library());

  constexpr unsigned in_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
  const Handle creation(check(H5Pcreate(H5P_FILE_CREATE)), H5Pclose);
  check(H5Pset_link_creation_order(creation, in_order));
  check(H5Pset_attr_creation_order(creation, in_order));
  check(H5Pset_obj_track_times(creation, false));

  const char* const name = atomic_file_.temporary().c_str();
  file_ =
      std::make_unique<Handle>(check(H5Fcreate(name, H5F_ACC_EXCL, creation, access())), H5Fclose);
}

Hdf5File::Hdf5File(std::filesystem::path path, const std::filesystem::path& original)
    : atomic_file_(std::move(path)) {
  atomic_file_.copy_from(original);
  const hdf5::Lock lock;
  const char* const name = atomic_file_.temporary().c_str();
  file_ = std::make_unique<Handle>(check(H5Fopen(name, H5F_ACC_RDWR, access())), H5Fclose);
}

Handle Hdf5File::access() const {
  Handle properties(check(H5Pcreate(H5P_FILE_ACCESS)), H5Pclose);
  check(H5Pset_libver_bounds(properties, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // With room for one small chunk, rows reach the disk while the run goes on, and not at its end.
  check(H5Pset_cache(properties, 0, 1, smallest_chunk * sizeof(double), 1));
  // Nobody else knows the temporary name, and some cluster file systems refuse locks.
  check(H5Pset_file_locking(properties, false, true));
  return properties;
}

void Hdf5File::skip_clean_up_at_exit() {
  if (H5dont_atexit() < 0) throw RunError("HDF5 has started too early");
}

void Hdf5File::flush() {
  const hdf5::Lock lock;
  check(H5Fflush(*file_, H5F_SCOPE_LOCAL));
}

Hdf5File Hdf5File::copy() const { return {atomic_file_.destination(), atomic_file_.temporary()}; }

Hdf5File::~Hdf5File() = default;

Hdf5File::Array& Hdf5File::array(Dataset dataset) {
  return arrays_.at(static_cast<std::size_t>(dataset));
}

Handle Hdf5File::type_of(Element element) const {
  const std::array originals{H5T_IEEE_F64LE, H5T_IEEE_F32LE, H5T_STD_I64LE, H5T_C_S1};
  Handle type(check(H5Tcopy(originals.at(static_cast<std::size_t>(element)))), H5Tclose);
  if (element == Element::text) {
    check(H5Tset_size(type, H5T_VARIABLE));
    check(H5Tset_cset(type, H5T_CSET_UTF8));
  }
  return type;
}

void Hdf5File::set_attribute(hid_t owner, const char* name, hid_t type, const void* value) {
  const Handle scalar(check(H5Screate(H5S_SCALAR)), H5Sclose);
  Handle attribute(check(H5Acreate2(owner, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT)),
                   H5Aclose);
  check(H5Awrite(attribute, type, value));
  check(attribute.close());
}

void Hdf5File::set_label_of(hid_t owner, const char* name, std::string_view ascii) {
  const std::string terminated(ascii);
  const Handle type(check(H5Tcopy(H5T_C_S1)), H5Tclose);
  check(H5Tset_size(type, terminated.size() + 1));
  set_attribute(owner, name, type, terminated.c_str());
}

void Hdf5File::set_text_of(hid_t owner, const char* name, const std::string& utf8) {
  const char* const characters = utf8.c_str();
  set_attribute(owner, name, type_of(Element::text), static_cast<const void*>(&characters));
}

void Hdf5File::set_integer(const char* name, std::int32_t value) {
  const hdf5::Lock lock;
  set_attribute(*file_, name, H5T_NATIVE_INT32, &value);
}

void Hdf5File::set_real(const char* name, double value) {
  const hdf5::Lock lock;
  set_attribute(*file_, name, H5T_NATIVE_DOUBLE, &value);
}

void Hdf5File::set_label(const char* name, std::string_view ascii) {
  const hdf5::Lock lock;
  set_label_of(*file_, name, ascii);
}

void Hdf5File::set_label(Dataset dataset, const char* name, std::string_view ascii) {
  const hdf5::Lock lock;
  set_label_of(array(dataset).handle, name, ascii);
}

void Hdf5File::set_text(const char* name, const std::string& utf8) {
  const hdf5::Lock lock;
  set_text_of(*file_, name, utf8);
}

Hdf5File::Dataset Hdf5File::add_array(const std::string& name, const std::string& long_name,
                                      std::vector<Index> shape, Element element) {
  const int rank = static_cast<int>(shape.size());
  std::vector<hsize_t> current(shape.begin(), shape.end());
  std::vector<hsize_t> largest = current;
  const Handle creation(check(H5Pcreate(H5P_DATASET_CREATE)), H5Pclose);
  check(H5Pset_attr_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  check(H5Pset_obj_track_times(creation, false));
  if (rank > 0 && shape.front() == unlimited) {
    current.front() = 0;
    largest.front() = H5S_UNLIMITED;
    check(H5Pset_chunk(creation, rank, chunk_shape(shape).data()));
    check(H5Pset_fletcher32(creation));  // A resumed run must not carry damage on.
  }
  const Handle space(check(H5Screate_simple(rank, current.data(), largest.data())), H5Sclose);
  const Handle type = type_of(element);
  Handle handle(
      check(H5Dcreate2(*file_, name.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT)),
      H5Dclose);

  // The long name of a custom observable quotes its expression, which can be anything.
  constexpr std::size_t longest_label = 200;
  const bool ascii = std::ranges::all_of(long_name, [](unsigned char c) { return c < 0x80; });
  if (ascii && long_name.size() <= longest_label) {
    set_label_of(handle, "long_name", long_name);
  } else {
    set_text_of(handle, "long_name", long_name);
  }
  arrays_.push_back({std::move(handle), std::move(shape)});
  return Dataset{arrays_.size() - 1};
}

Hdf5File::Dataset Hdf5File::add_dimension(const std::string& name, const std::string& long_name,
                                          Index length, Element element) {
  const hdf5::Lock lock;
  const Dataset dimension = add_array(name, long_name, {length}, element);
  check(H5DSset_scale(array(dimension).handle, name.c_str()));
  return dimension;
}

Hdf5File::Dataset Hdf5File::add_variable(const std::string& name, const std::string& long_name,
                                         std::span<const Dataset> dimensions, Element element) {
  const hdf5::Lock lock;
  std::vector<Index> shape;
  for (const Dataset dimension : dimensions) shape.push_back(array(dimension).shape.front());
  const Dataset variable = add_array(name, long_name, shape, element);
  for (unsigned i = 0; i < dimensions.size(); ++i) {
    check(H5DSattach_scale(array(variable).handle, array(dimensions[i]).handle, i));
  }
  return variable;
}

void Hdf5File::add_scalar(const std::string& name, const std::string& long_name, double value) {
  const hdf5::Lock lock;
  const Dataset scalar = add_array(name, long_name, {}, Element::float64);
  check(H5Dwrite(array(scalar).handle, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value));
}

void Hdf5File::write(Dataset dataset, const std::vector<Index>& start,
                     std::span<const double> values) {
  const hdf5::Lock lock;
  const auto& [handle, shape] = array(dataset);
  const hdf5::Block block(shape, start, values.size());
  if (shape.front() == unlimited) {
    std::vector<hsize_t> grown(shape.begin(), shape.end());
    grown.front() = block.offset.front() + block.size.front();
    check(H5Dset_extent(handle, grown.data()));
  }
  const Handle in_file(check(H5Dget_space(handle)), H5Sclose);
  check(block.select_in(in_file));
  const Handle in_memory(check(block.make_space()), H5Sclose);
  check(H5Dwrite(handle, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values.data()));
}

void Hdf5File::write(Dataset dataset, const std::vector<std::string>& texts) {
  const hdf5::Lock lock;
  std::vector<const char*> pointers(texts.size());
  std::ranges::transform(texts, pointers.begin(), [](const auto& text) { return text.c_str(); });
  check(H5Dwrite(array(dataset).handle, type_of(Element::text), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                 static_cast<const void*>(pointers.data())));
}

void Hdf5File::publish() {
  {
    const hdf5::Lock lock;
    for (Array& open : arrays_) check(open.handle.close());
    check(file_->close());
  }
  atomic_file_.publish();
}

}  // namespace wigner
