#pragma once

// What the writer and the reader of HDF5 files share.

#include <hdf5.h>

#include <algorithm>
#include <charconv>
#include <mutex>
#include <system_error>
#include <utility>

#include "core/grid.hpp"

namespace wigner::hdf5 {

/// Held during every call, as HDF5 need not be thread-safe, and its dimension scales never are.
class Lock {
  static inline std::recursive_mutex mutex;
  std::lock_guard<std::recursive_mutex> guard_{mutex};
};

class Handle {
 public:
  Handle(hid_t id, herr_t (*closer)(hid_t)) : id_(id), closer_(closer) {}
  Handle(Handle&& other) noexcept
      : id_(std::exchange(other.id_, H5I_INVALID_HID)), closer_(other.closer_) {}
  ~Handle() { close(); }

  operator hid_t() const { return id_; }  // NOLINT(*-explicit-*): it stands for the identifier

  /// What holds data is closed by this, since closing writes and so can fail.
  herr_t close() {
    const Lock lock;
    return id_ < 0 ? 0 : closer_(std::exchange(id_, H5I_INVALID_HID));
  }

 private:
  hid_t id_;
  herr_t (*closer_)(hid_t);
};

/// At most this many values of an array, from `start` on, and whole in any further dimensions.
struct Block {
  Block(const std::vector<Index>& shape, const std::vector<Index>& start, std::size_t values)
      : offset(start.begin(), start.end()), size(shape.begin(), shape.end()) {
    offset.resize(shape.size());
    hsize_t length = values;
    for (std::size_t i = start.size(); i < shape.size(); ++i) length /= size[i];
    std::fill_n(size.begin(), start.size(), 1);
    size[start.size() - 1] = length;
  }

  [[nodiscard]] herr_t select_in(hid_t space) const {
    return H5Sselect_hyperslab(space, H5S_SELECT_SET, offset.data(), nullptr, size.data(), nullptr);
  }
  [[nodiscard]] hid_t make_space() const {
    return H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr);
  }

  std::vector<hsize_t> offset;
  std::vector<hsize_t> size;
};

/// Comes before a thread's other calls. It keeps HDF5 from printing errors by itself.
inline herr_t start_library() { return H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

/// The innermost cause on HDF5's error stack. If that quotes the system's error, only that.
inline std::string last_error() {
  std::string cause = "HDF5 gives no reason";
  const H5E_walk2_t keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);

  constexpr std::string_view marker = "errno = ";
  const std::size_t position = cause.find(marker);
  int number = 0;
  if (position != std::string::npos) {
    std::from_chars(cause.data() + position + marker.size(), cause.data() + cause.size(), number);
  }
  return number == 0 ? cause : std::generic_category().message(number);
}

}  // namespace wigner::hdf5
